#pragma once

#include "engine/tensor/tensor.h"

namespace loupe {

/// Goes through matrices of one shape row by row, as doubles, in parallel.
class RowWalk {
public:
    using Row = std::span<const double>;

    /// Whether it is a matrix of real numbers whose rows and columns are few enough to keep a figure for each.
    static bool suits(const Tensor& tensor);

    RowWalk(std::vector<Tensor> matrices, const Job& job);

    /// Rows of one share come in order, on one thread. It does not depend on the number of threads.
    std::int64_t shares() const { return m_shares; }

    /// `rows` has that row of each matrix.
    void run(const std::function<void(std::int64_t share, std::int64_t row, std::span<const Row> rows)>& visit) const;

    /// Zeros for each share and column, and their totals by column.
    std::vector<std::vector<double>> columnSums() const;
    static std::vector<double> totalOf(const std::vector<std::vector<double>>& sums);

private:
    std::vector<Tensor> m_matrices;
    const Job* m_job;
    std::int64_t m_rowsInBand;
    std::int64_t m_shares;
};

double dotProduct(RowWalk::Row a, RowWalk::Row b);

} // namespace loupe
