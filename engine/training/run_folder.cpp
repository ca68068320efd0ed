#include "engine/training/run_folder.h"

#include "engine/formats/model_folder.h"
#include "engine/origin/folder.h"
#include "engine/platform/os/os.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/training/digits.h"

#include <array>
#include <charconv>
#include <map>
#include <ranges>

namespace loupe::training {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view digits = "0123456789";

struct NumberInName {
    std::int64_t value = 0;
    std::string_view word; ///< The letters before it.
    std::string_view rest;
};

std::vector<NumberInName> numbersIn(std::string_view name) {
    std::vector<NumberInName> numbers;
    for (std::size_t start = name.find_first_of(digits); start != std::string_view::npos;) {
        const std::size_t end = std::min(name.find_first_not_of(digits, start), name.size());
        std::string_view word = name.substr(0, start);
        word = word.substr(0, word.find_last_not_of("-_=. ") + 1);
        NumberInName& number = numbers.emplace_back(
            NumberInName{0, word.substr(word.find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1), name.substr(end)});
        std::from_chars(name.data() + start, name.data() + end, number.value);
        start = name.find_first_of(digits, end);
    }
    return numbers;
}

bool numbersShard(const NumberInName& number) {
    constexpr auto words = std::to_array<std::string_view>({"of", "rank", "shard", "part", "consolidated", "layer"});
    return number.rest.starts_with("-of-") || number.rest.ends_with(".distcp") ||
           std::ranges::count(words, number.word) > 0;
}

bool numbersStep(const NumberInName& number) {
    constexpr auto endings = std::to_array<std::string_view>(
        {"checkpoint", "ckpt", "chkpt", "epoch", "epochs", "step", "steps", "iter", "iteration", "update", "updates"});
    return !numbersShard(number) && (number.word == "ep" || std::ranges::any_of(endings, [&](auto each) {
                                         return number.word.ends_with(each);
                                     }));
}

/// A trainer writes under such a name, and then renames.
bool namesDraft(const std::string& name) {
    return name.starts_with('.') || name.starts_with("tmp") || name.ends_with("tmp") || name.ends_with(".part") ||
           name.find("-tmp") != std::string::npos || name.find(".tmp") != std::string::npos;
}

bool isFolder(const fs::path& path) {
    std::error_code ignored;
    return is_directory(path, ignored);
}

bool hasWildcards(const fs::path& path) {
    return toUtf8(path).find_first_of("*?[") != std::string::npos;
}

bool isGlob(const fs::path& location) {
    std::error_code ignored;
    return hasWildcards(location.relative_path()) && !exists(location, ignored);
}

std::vector<fs::path> childrenOf(const fs::path& folder) {
    std::error_code problem;
    std::vector<fs::path> children;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, problem))
        if (!namesDraft(toUtf8(entry.path().filename())))
            children.push_back(entry.path());
    if (problem)
        throw Error(Error::Kind::System, phrase("cannot list the folder: {}", problem.message()));
    std::ranges::sort(children, naturalLess, toUtf8);
    return children;
}

/// Returns what matches, and leaves in `folder` the part of the glob that is a real path.
std::vector<fs::path> expand(const fs::path& glob, fs::path& folder) {
    std::error_code ignored;
    auto part = glob.begin();
    for (; part != glob.end() && (!hasWildcards(*part) || exists(folder / *part, ignored)); ++part)
        folder /= *part;
    std::vector<fs::path> matches = {folder = folder.empty() ? "." : folder};
    for (; part != glob.end() && !part->empty(); ++part) {
        std::vector<fs::path> next;
        for (const fs::path& match : matches)
            for (const fs::path& child : isFolder(match) ? childrenOf(match) : std::vector<fs::path>())
                if (os::matchesGlob(toUtf8(*part), toUtf8(child.filename())))
                    next.push_back(child);
        matches = std::move(next);
    }
    return matches;
}

using Groups = std::map<std::vector<std::int64_t>, std::vector<fs::path>>;

struct Grouping {
    void add(const fs::path& path, const std::string& name) {
        const std::string low = lowered(name);
        const std::vector<NumberInName> numbers = numbersIn(low);
        std::vector<std::int64_t> steps;
        std::vector<std::int64_t> all;
        for (const NumberInName& number : numbers) {
            all.push_back(number.value);
            if (numbersStep(number) || (low.find_first_not_of(digits) == std::string::npos && isStore(path)))
                steps.push_back(number.value);
        }
        if (!steps.empty())
            named[steps].push_back(path);
        else if (!all.empty() && std::ranges::none_of(numbers, numbersShard))
            families[withoutDigits(low)][all].push_back(path);
    }

    /// Of the numbers in the names of a family, only those that differ say anything.
    Groups largestFamily() const {
        const auto largest =
            std::ranges::max_element(families, {}, [](const auto& each) { return each.second.size(); });
        Groups groups;
        if (largest == families.end() || largest->second.size() < 2)
            return groups;
        const std::vector<std::int64_t>& first = largest->second.begin()->first;
        const auto varying = std::ranges::mismatch(first, largest->second.rbegin()->first).in1 - first.begin();
        for (const auto& [numbers, paths] : largest->second)
            groups[{numbers.begin() + std::min(varying, std::ssize(numbers) - 1), numbers.end()}] = paths;
        return groups;
    }

    Groups named;
    std::map<std::string, Groups> families;
};

} // namespace

RunFolder findCheckpoints(const fs::path& location, const Job& job) {
    RunFolder run;
    const bool wasGlobbed = isGlob(location);
    const std::vector<fs::path> paths = wasGlobbed ? expand(location, run.path) : childrenOf(run.path = location);
    const auto nameOf = [&](const fs::path& path) {
        return toUtf8(path.lexically_relative(run.path).generic_u8string());
    };
    Grouping grouping;
    for (const fs::path& path : paths) {
        job.throwIfCancelled();
        const std::string name = nameOf(path);
        try {
            if (name.find_first_of(digits) != std::string::npos &&
                (isFolder(path) ? !modelFilesUnder(path, job).empty() : wasGlobbed || namesTensorFile(name)))
                grouping.add(path, name);
        } catch (const fs::filesystem_error&) { // NOLINT(bugprone-empty-catch): the trainer has just deleted it.
        }
    }
    run.areNamedAsSuch = !grouping.named.empty();
    for (const auto& [numbers, members] : run.areNamedAsSuch ? grouping.named : grouping.largestFamily())
        run.checkpoints.push_back({nameOf(members.front()), members, numbers});
    return run;
}

bool isRun(const fs::path& location, const Job& job) {
    if (!isFolder(location) || isStore(location))
        return isGlob(location) && !findCheckpoints(location, job).checkpoints.empty();
    const RunFolder run = findCheckpoints(location, job);
    if (run.checkpoints.empty() || (run.areNamedAsSuch && run.checkpoints.size() > 1))
        return !run.checkpoints.empty();
    try {
        const fs::path model = findModelIn(location);
        return std::ranges::count(run.checkpoints.front().paths, model) > 0;
    } catch (const Error&) {
        return true;
    }
}

Identity identityOf(const SavedCheckpoint& checkpoint, const Job& job) {
    Identity identity{.age = fs::file_time_type::duration::max()};
    const auto add = [&](const fs::path& file, const fs::path& within) {
        const os::FileStamp stamp = os::stampOf(file);
        identity.digest += std::hash<std::string>()(fmt::format("{} {} {} {} {}", checkpoint.name, toUtf8(within),
                                                                stamp.size, stamp.modifiedNanoseconds, stamp.identity));
        identity.latestWrite = std::max(identity.latestWrite, stamp.modifiedNanoseconds);
        identity.age = std::min(identity.age, fs::file_time_type::clock::now() - last_write_time(file));
    };
    for (const fs::path& path : checkpoint.paths) {
        if (isFolder(path))
            Folder(path, job).forEachFile(job, [&](const fs::path& file) { add(file, file.lexically_relative(path)); });
        else
            add(path, path.filename());
    }
    return identity;
}

std::vector<fs::path> filesOf(const SavedCheckpoint& checkpoint, const Job& job) {
    std::vector<fs::path> files;
    for (const fs::path& path : checkpoint.paths)
        std::ranges::copy(isFolder(path) ? modelFilesUnder(path, job) : std::vector{path}, std::back_inserter(files));
    std::ranges::stable_partition(files, [](const fs::path& file) { return extensionOf(file) == ".index"; });
    return files;
}

std::string keyOfFile(const SavedCheckpoint& checkpoint, const fs::path& file) {
    const fs::path& first = checkpoint.paths.front();
    const bool isAlone = checkpoint.paths.size() == 1;
    const std::string name = toUtf8(file.lexically_relative(isAlone ? first : first.parent_path()).generic_u8string());
    std::string key = name;
    const std::string low = lowered(name);
    for (const std::vector<NumberInName> numbers = numbersIn(low);
         const NumberInName& number : std::views::reverse(numbers)) {
        const std::size_t end = low.size() - number.rest.size();
        const std::size_t start = low.find_last_not_of(digits, end - 1) + 1;
        if (numbersStep(number))
            key.replace(start, end - start, 1, '#');
    }
    return key;
}

} // namespace loupe::training
