#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace loupe {

class Job;
class Tensor;

struct SimilarRow {
    std::int64_t row;
    double cosine;
};

/// The other rows that point most nearly the same way, the nearest first.
std::vector<SimilarRow> nearestRows(const Tensor& embedding, std::int64_t row, std::size_t count, const Job& job);

/// The rows that training seems never to have moved by themselves. Either they are next to zero, or they have drifted
/// just as several of the `rare` ones have together. The cosine is with that drift, as seen from the mean of all rows.
std::vector<SimilarRow> untrainedRows(const Tensor& embedding, std::span<const std::int64_t> rare, const Job& job);

} // namespace loupe
