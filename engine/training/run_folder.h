#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace loupe {
class Job;
}

/// A training run: checkpoints of one model at many steps.
namespace loupe::training {

/// One checkpoint, as its name tells of it.
struct SavedCheckpoint {
    std::string name;                         ///< Of the first of its paths, relative to the run's folder.
    std::vector<std::filesystem::path> paths; ///< A folder, or the files that have the same numbers in their names.
    std::vector<std::int64_t> numbers;        ///< Such as its epoch and its step.
};

struct RunFolder {
    std::filesystem::path path;
    std::vector<SavedCheckpoint> checkpoints; ///< By their numbers. Those that are named as unfinished are left out.
    bool areNamedAsSuch = false;              ///< With a word such as "step", and not only with a number.
};

/// `location` is a folder or a glob.
RunFolder findCheckpoints(const std::filesystem::path& location, const Job& job);

/// Whether whoever opens it means the run, and not a model: a glob, or a folder with checkpoints in it.
bool isRun(const std::filesystem::path& location, const Job& job);

struct Identity {
    std::uint64_t digest = 0; ///< Differs if any of its files was written, replaced, added or removed.
    std::int64_t latestWrite = 0;
    std::filesystem::file_time_type::duration age = {};
};

Identity identityOf(const SavedCheckpoint& checkpoint, const Job& job);

/// Those with tensors, each index before its shards.
std::vector<std::filesystem::path> filesOf(const SavedCheckpoint& checkpoint, const Job& job);

/// What one of those files has in common with the same file of other checkpoints.
std::string keyOfFile(const SavedCheckpoint& checkpoint, const std::filesystem::path& file);

} // namespace loupe::training
