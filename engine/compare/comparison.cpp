#include "engine/compare/comparison.h"

#include "engine/analysis/error_maps.h"
#include "engine/analysis/statistics.h"
#include "engine/collection/collection.h"
#include "engine/collection/model_grid.h"
#include "engine/compare/rescaling.h"
#include "engine/platform/os/os.h"
#include "engine/platform/parallel.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

#include <cmath>
#include <map>
#include <ranges>

namespace loupe {
namespace {

std::vector<std::string_view> namesOf(const Comparison::Side& side) {
    if (side.tensor)
        return {side.file->tensors.at(*side.tensor).name};
    std::vector<std::string_view> names(side.file->tensors.size());
    std::ranges::copy(side.file->tensors | std::views::transform(&TensorEntry::name), names.begin());
    return names;
}

/// Whether the user picked it, or it has no name but that of its file.
bool isLone(const Comparison::Side& side) {
    const auto& tensors = side.file->tensors;
    return side.tensor ||
           (tensors.size() == 1 && tensors.front().name == toUtf8(pathFromUtf8(side.file->key.name()).stem()));
}

/// As in selectTensors, a pattern is an exact name if there is one, and else a glob.
std::vector<Pairing> pairsNamed(const std::vector<std::string>& patterns, const std::vector<Pairing>& pairs,
                                const Collection& a, const Collection& b) {
    std::vector<bool> chosen(pairs.size());
    const auto choose = [&](const auto& fits) {
        bool any = false;
        for (std::size_t number = 0; number < pairs.size(); ++number)
            if (const Pairing& pair = pairs[number];
                (pair.a && fits(a.tensors[*pair.a].name)) || (pair.b && fits(b.tensors[*pair.b].name)))
                chosen[number] = any = true;
        return any;
    };
    for (const std::string& pattern : patterns)
        if (!choose([&](const std::string& name) { return name == pattern; }) &&
            !choose([&](const std::string& name) { return os::matchesGlob(pattern, name); }))
            fail("no tensor of either file is named or matches {}", quote(pattern));
    std::vector<Pairing> named;
    for (std::size_t number = 0; number < pairs.size(); ++number)
        if (chosen[number])
            named.push_back(pairs[number]);
    return named;
}

/// A pair in the arrangement of A, of which one side is block-quantized.
struct Quantization {
    Tensor original;
    Tensor quantized;
    Blocks blocks;
};

std::optional<Quantization> quantizationOf(const TensorEntry& a, const TensorEntry& b, const Transform& transform) {
    if (!a.values || !b.values || std::max(a.blockLength, b.blockLength) <= 1 || a.values->count() == 0 ||
        std::max(a.values->type().typeClass(), b.values->type().typeClass()) > TypeClass::Float)
        return std::nullopt;
    const int rank = a.values->rank();
    if (b.blockLength <= 1)
        return {{transform.applyTo(*b.values), *a.values, {rank - (a.blocksRunDown ? 2 : 1), a.blockLength}}};
    const int last = transform.lastAxisOfB(rank);
    const int beforeLast = last == rank - 1 ? rank - 2 : last + 1;
    return {{*a.values, transform.applyTo(*b.values), {b.blocksRunDown ? beforeLast : last, b.blockLength}}};
}

} // namespace

Comparison::Comparison(Side a, Side b, const Options& options)
    : m_tolerance(options.tolerance), m_pairs(matchNames(namesOf(a), namesOf(b), options.rules)) {
    if (m_pairs.size() == 2 && namesOf(a).size() == 1 && namesOf(b).size() == 1 && (isLone(a) || isLone(b)))
        m_pairs = {{0, 0, Match::Lone}};
    for (Pairing& pair : m_pairs) {
        pair.a = pair.a && a.tensor ? a.tensor : pair.a;
        pair.b = pair.b && b.tensor ? b.tensor : pair.b;
    }
    if (!options.patterns.empty())
        m_pairs = pairsNamed(options.patterns, m_pairs, *a.file, *b.file);
    m_a = std::move(a.file);
    m_b = std::move(b.file);
    m_outcomes.resize(m_pairs.size());
    m_done = std::vector<std::atomic<bool>>(m_pairs.size());
}

Comparison::Outcome Comparison::compare(const TensorEntry& a, const TensorEntry& b, const Job& job) const {
    if (!a.values || !b.values)
        return {.status = a.shape && b.shape && a.shape != b.shape ? Status::OtherShape : Status::Different,
                .unsupported = a.values ? "B: " + b.unsupported : "A: " + a.unsupported};
    const std::optional<Alignment> aligned = align(*a.values, *b.values, m_tolerance, job);
    if (!aligned)
        return {Status::OtherShape};
    const Difference& found = aligned->difference;
    Outcome outcome{found.mismatches > 0 ? Status::Different
                    : found.worst        ? Status::Close
                                         : Status::Equal,
                    found, aligned->transform};
    if (const auto pair = found.worst ? quantizationOf(a, b, aligned->transform) : std::nullopt)
        outcome.mostZeroed = toDouble(
            statistics(zeroedPerBlock(pair->original, pair->quantized, pair->blocks), ComplexPart::Real, job).max);
    if (mayBeRescaled(found) && (!a.scheme.empty() || !b.scheme.empty() || std::max(a.blockLength, b.blockLength) > 1))
        outcome.rescaledError = errorOnceRescaled(*a.values, aligned->transform.applyTo(*b.values), found, job);
    return outcome;
}

const std::string& Comparison::nameOf(std::size_t pair) const {
    const Pairing& numbers = m_pairs[pair];
    return numbers.a ? m_a->tensors[*numbers.a].name : m_b->tensors[numbers.b.value_or(0)].name;
}

std::vector<std::string_view> Comparison::names() const {
    std::vector<std::string_view> names(m_pairs.size());
    for (std::size_t pair = 0; pair < m_pairs.size(); ++pair)
        names[pair] = nameOf(pair);
    return names;
}

std::optional<std::pair<Tensor, Tensor>> Comparison::alignedValues(std::size_t pair) const {
    const Pairing& numbers = m_pairs[pair];
    if (!numbers.a || !numbers.b || !m_outcomes[pair].difference)
        return std::nullopt;
    const std::optional<Tensor>& a = m_a->tensors[*numbers.a].values;
    const std::optional<Tensor>& b = m_b->tensors[*numbers.b].values;
    return a && b ? std::optional(std::pair(*a, m_outcomes[pair].transform.applyTo(*b))) : std::nullopt;
}

/// Any vector could be a rescaled one, so a matrix of its layer has to bear that out.
void Comparison::explainVectors(const std::vector<std::size_t>& vectors, const Job& job) {
    constexpr std::size_t mostMatrices = 16;
    const auto layerOf = [this](std::size_t pair) {
        const LayerPath path = LayerPath::of(nameOf(pair)).value_or(LayerPath());
        return std::pair(path.stack, path.layer);
    };
    std::map<std::pair<std::string, std::int64_t>, std::vector<std::size_t>> rescaled;
    for (std::size_t pair = 0; pair < m_pairs.size() && !vectors.empty(); ++pair)
        if (m_outcomes[pair].rescaledError)
            rescaled[layerOf(pair)].push_back(pair);
    for (const std::size_t pair : vectors) {
        std::optional<double>& least = m_outcomes[pair].rescaledError;
        for (const std::size_t other : rescaled[layerOf(pair)] | std::views::take(mostMatrices)) {
            const auto vector = alignedValues(pair);
            const auto matrix = alignedValues(other);
            if (vector && matrix)
                if (const auto error =
                        errorOnceRescaled(vector->first, vector->second, matrix->first, matrix->second, job))
                    least = std::min(*error, least.value_or(1));
        }
        m_done[pair] = true;
    }
}

void Comparison::run(const Job& job) {
    double elements = 0;
    for (const Pairing& pair : m_pairs)
        if (pair.a && pair.b)
            if (const std::optional<Tensor>& values = m_a->tensors[*pair.a].values)
                elements += static_cast<double>(values->count());
    job.restart(elements);
    m_a->requireUnchanged();
    m_b->requireUnchanged();
    parallelFor(std::ssize(m_pairs), false, [&](std::int64_t number) {
        job.checkpoint();
        const Pairing& pair = m_pairs[number];
        Outcome& outcome = m_outcomes[number];
        const TensorEntry failure = TensorEntry::guarded({}, [&](TensorEntry&) {
            outcome = pair.a && pair.b ? compare(m_a->tensors[*pair.a], m_b->tensors[*pair.b], job)
                                       : Outcome{pair.a ? Status::OnlyA : Status::OnlyB};
        });
        outcome.unsupported += failure.unsupported;
        const bool mayBeGain = outcome.difference && mayBeRescaled(*outcome.difference) &&
                               outcome.difference->worst.value_or(Index()).size() == 1;
        m_done[number] = !mayBeGain;
    });
    std::vector<std::size_t> vectors;
    for (std::size_t pair = 0; pair < m_pairs.size(); ++pair)
        if (!m_done[pair])
            vectors.push_back(pair);
    explainVectors(vectors, job);
    m_a->requireUnchanged();
    m_b->requireUnchanged();
}

std::vector<std::uint32_t> Comparison::ranking() const {
    std::vector<std::uint32_t> ranked;
    for (std::uint32_t number = 0; number < m_pairs.size(); ++number)
        if (m_done[number])
            ranked.push_back(number);
    std::ranges::stable_sort(ranked, {}, [this](std::uint32_t number) {
        const Outcome& outcome = m_outcomes[number];
        const std::optional<Difference>& found = outcome.difference;
        return std::tuple(outcome.unsupported.empty(), outcome.status, found && found->incomparable == 0,
                          -outcome.error());
    });
    return ranked;
}

Collection Comparison::viewOf(std::size_t pair) const {
    const Pairing& numbers = m_pairs.at(pair);
    const Outcome* found = outcome(pair);
    if (!numbers.a || !numbers.b || !found || !found->difference)
        fail("these two were not compared");
    const TensorEntry& a = m_a->tensors[*numbers.a];
    const TensorEntry& b = m_b->tensors[*numbers.b];
    if (!a.values || !b.values)
        fail("{}", found->unsupported);

    Collection view;
    view.key = {CollectionKind::Pair};
    const auto add = [&](std::string name, const Tensor& values, const OriginPtr& origin) {
        view.add({.name = std::move(name),
                  .dtype = std::string(values.type().name()),
                  .shape = values.shape(),
                  .values = values,
                  .storage = std::ssize(view.tensors),
                  .origin = origin});
    };
    const Tensor aligned = found->transform.applyTo(*b.values);
    add("A", *a.values, a.origin);
    add("B", aligned, b.origin);
    if (std::max(a.values->type().typeClass(), aligned.type().typeClass()) != TypeClass::Text)
        add("B − A", errorOf(*a.values, aligned), b.origin);
    if (const std::optional<Quantization> sides = quantizationOf(a, b, found->transform)) {
        const auto& [original, quantized, blocks] = *sides;
        const auto linedUp = [&, each = blocks](const Tensor& perBlock) {
            const Tensor spread = spreadOver(perBlock, each);
            return spread.viewAs(spread.layout().sliced(each.axis, 0, aligned.shape()[each.axis]));
        };
        add(translated("error per block"), linedUp(errorPerBlock(original, quantized, blocks)), b.origin);
        add(translated("zeroed per block"), linedUp(zeroedPerBlock(original, quantized, blocks)), b.origin);
    }
    return view;
}

} // namespace loupe
