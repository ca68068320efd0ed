#include "engine/compare/rescaling.h"

#include "engine/analysis/rows.h"

#include <cmath>
#include <numeric>

namespace loupe {
namespace {

constexpr std::int64_t fewestChannels = 16; // Among fewer, so many factors would fit anything.
constexpr std::int64_t sampleRows = 256;

/// B ≈ diag(rows) · A · diag(columns), by alternating least squares.
struct ChannelFit {
    ChannelFit(const Tensor& a, const Tensor& b, const Job& job) : columns(a.shape()[1], 1.0) {
        const RowWalk walk({a, b}, job);
        for (int pass = 0; pass < 4; ++pass)
            refine(walk, pass > 0);
    }

    std::vector<double> columns;
    double error = 0;

private:
    /// The error is that of the columns' factors as they were before.
    void refine(const RowWalk& walk, bool fitsRows) {
        auto products = walk.columnSums();
        auto squares = walk.columnSums();
        auto errors = walk.columnSums();
        auto originals = walk.columnSums();
        walk.run([&](std::int64_t share, std::int64_t, std::span<const RowWalk::Row> rows) {
            const RowWalk::Row a = rows[0];
            const RowWalk::Row b = rows[1];
            double along = 0;
            double length = 0;
            for (std::size_t at = 0; fitsRows && at < a.size(); ++at) {
                along += columns[at] * a[at] * b[at];
                length += columns[at] * a[at] * columns[at] * a[at];
            }
            const double factor = along > 0 ? along / length : 1;
            for (std::size_t at = 0; at < a.size(); ++at) {
                const double left = a[at] - b[at] / (factor * columns[at]);
                products[share][at] += factor * a[at] * b[at];
                squares[share][at] += factor * a[at] * factor * a[at];
                errors[share][at] += left * left;
                originals[share][at] += a[at] * a[at];
            }
        });
        const auto sumOf = [](const std::vector<double>& all) { return std::reduce(all.begin(), all.end()); };
        error = std::sqrt(sumOf(RowWalk::totalOf(errors)) / sumOf(RowWalk::totalOf(originals)));
        std::ranges::transform(RowWalk::totalOf(products), RowWalk::totalOf(squares), columns.begin(),
                               [](double product, double square) { return product > 0 ? product / square : 1; });
    }
};

Tensor firstRowsOf(const Tensor& matrix) {
    return matrix.viewAs(matrix.layout().sliced(0, 0, std::min(matrix.shape()[0], sampleRows)));
}

/// The relative error that the best single factor leaves.
double sineOf(double cosine) {
    return std::sqrt(std::max(1 - cosine * cosine, 0.0));
}

} // namespace

bool mayBeRescaled(const Difference& asTheyAre) {
    return asTheyAre.incomparable == 0 && asTheyAre.cosine > 0.2 && asTheyAre.relativeError > 0.15;
}

std::optional<double> errorOnceRescaled(const Tensor& a, const Tensor& b, const Difference& asTheyAre, const Job& job) {
    if (!RowWalk::suits(a) || !RowWalk::suits(b) || std::ranges::min(a.shape()) < fewestChannels)
        return std::nullopt;
    const double wanted = std::min(0.7 * sineOf(asTheyAre.cosine.value_or(1)), 0.5);
    double error = ChannelFit(firstRowsOf(a), firstRowsOf(b), job).error;
    if (a.shape()[0] > sampleRows && error < 1.2 * wanted)
        error = ChannelFit(a, b, job).error;
    return error < wanted ? std::optional(error) : std::nullopt;
}

std::optional<double> errorOnceRescaled(const Tensor& a, const Tensor& b, const Tensor& matrixA, const Tensor& matrixB,
                                        const Job& job) {
    const auto asRow = [](const Tensor& vector) { return vector.viewAs(Layout{{1}, {0}}.nested(vector.layout())); };
    if (a.shape() != Shape{matrixA.shape()[1]} || !RowWalk::suits(asRow(a)) || !RowWalk::suits(asRow(b)))
        return std::nullopt;
    std::vector<double> restored = ChannelFit(firstRowsOf(matrixA), firstRowsOf(matrixB), job).columns;
    double error = 1;
    RowWalk({asRow(a), asRow(b)}, job).run([&](std::int64_t, std::int64_t, std::span<const RowWalk::Row> rows) {
        std::ranges::transform(restored, rows[1], restored.begin(), std::multiplies());
        error = sineOf(dotProduct(rows[0], restored) /
                       std::sqrt(dotProduct(rows[0], rows[0]) * dotProduct(restored, restored)));
    });
    return error < 0.1 ? std::optional(error) : std::nullopt;
}

} // namespace loupe
