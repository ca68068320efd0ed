#include "engine/analysis/rows.h"

#include "engine/analysis/simd/convert.h"
#include "engine/platform/checked.h"
#include "engine/platform/parallel.h"

#include <numeric>

namespace loupe {
namespace {

constexpr std::int64_t longestSide = 1 << 22;
constexpr std::int64_t elementsInBand = 1 << 17;

} // namespace

bool RowWalk::suits(const Tensor& tensor) {
    return tensor.rank() == 2 && tensor.count() > 0 && tensor.type().typeClass() <= TypeClass::Float &&
           std::ranges::max(tensor.shape()) <= longestSide;
}

RowWalk::RowWalk(std::vector<Tensor> matrices, const Job& job)
    : m_matrices(std::move(matrices)), m_job(&job),
      m_rowsInBand(divideRoundingUp(elementsInBand, m_matrices.front().shape()[1])),
      m_shares(std::min({divideRoundingUp(m_matrices.front().shape()[0], m_rowsInBand),
                         longestSide / m_matrices.front().shape()[1], std::int64_t{16}})) {}

void RowWalk::run(const std::function<void(std::int64_t, std::int64_t, std::span<const Row>)>& visit) const {
    std::vector<TensorReader> readers;
    readers.reserve(m_matrices.size());
    for (const Tensor& matrix : m_matrices)
        readers.emplace_back(matrix, *m_job).requireVisitable(matrix.layout());
    const std::int64_t height = m_matrices.front().shape()[0];
    const std::int64_t width = m_matrices.front().shape()[1];
    parallelFor(m_shares, std::ranges::any_of(readers, &TensorReader::sequential), [&](std::int64_t share) {
        std::vector<Scratch> scratch(2 * readers.size());
        std::vector<Row> bands(readers.size());
        std::vector<Row> rows(readers.size());
        const std::int64_t end = height * (share + 1) / m_shares;
        for (std::int64_t first = height * share / m_shares; first < end; first += m_rowsInBand) {
            m_job->checkpoint();
            const std::int64_t count = std::min(m_rowsInBand, end - first);
            for (std::size_t number = 0; number < readers.size(); ++number) {
                const Tensor& matrix = m_matrices[number];
                const Bytes stored = readers[number].read(matrix.layout().sliced(0, first, count), scratch[2 * number]);
                bands[number] = simd::asDoubles(matrix.scalar(), ComplexPart::Real, stored, scratch[2 * number + 1]);
            }
            for (std::int64_t row = 0; row < count; ++row) {
                std::ranges::transform(bands, rows.begin(), [&](Row band) { return band.subspan(row * width, width); });
                visit(share, first + row, rows);
            }
        }
    });
}

std::vector<std::vector<double>> RowWalk::columnSums() const {
    return {static_cast<std::size_t>(m_shares), std::vector<double>(m_matrices.front().shape()[1])};
}

std::vector<double> RowWalk::totalOf(const std::vector<std::vector<double>>& sums) {
    std::vector<double> total(sums.front().size());
    for (const std::vector<double>& share : sums)
        std::ranges::transform(total, share, total.begin(), std::plus());
    return total;
}

double dotProduct(RowWalk::Row a, RowWalk::Row b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

} // namespace loupe
