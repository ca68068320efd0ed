#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace loupe {

class Job;
class Tensor;
struct Collection;
struct TensorEntry;

/// How an attention weight is cut into heads.
struct Heads {
    /// From its name, and from config.json or GGUF's metadata. Empty if they do not say.
    static std::optional<Heads> of(const Collection& model, const TensorEntry& weight, const Job& job);

    int axis;
    std::int64_t length; ///< Of one.
};

/// Euclidean norms of the parts of a matrix.
struct Norms {
    static Norms of(const Tensor& matrix, const std::optional<Heads>& cut, const Job& job);

    std::vector<double> rows;
    std::vector<double> columns;
    std::vector<double> heads;
    std::optional<Heads> cut;

    // Those whose norm is at most a thousandth of the median of those that are not zero.
    std::vector<std::int64_t> deadRows;
    std::vector<std::int64_t> deadColumns;
};

/// Throws unless it is a matrix that can be profiled.
void requireRealMatrix(const Tensor& tensor);

/// Of those that are finite and above zero. 0 if there are none.
double medianNorm(std::vector<double> norms);

} // namespace loupe
