#include "engine/anatomy/embedding.h"

#include "engine/analysis/rows.h"
#include "engine/anatomy/norms.h"

#include <cmath>

namespace loupe {
namespace {

constexpr double twins = 0.99;
constexpr double sameDrift = 0.95;
constexpr std::size_t mostReferences = 256;
constexpr double faintNorm = 0.05; // Of the median. Weight decay takes a row that is never used towards zero.

/// With `direction`, for each row less `centre`. NaN where there is none.
std::vector<SimilarRow> cosinesOf(const Tensor& embedding, const std::vector<double>& direction,
                                  const std::vector<double>& centre, const Job& job) {
    std::vector<SimilarRow> cosines(embedding.shape()[0]);
    const RowWalk walk({embedding}, job);
    auto centred = walk.columnSums();
    const double length = dotProduct(direction, direction);
    walk.run([&](std::int64_t share, std::int64_t row, std::span<const RowWalk::Row> rows) {
        std::vector<double>& own = centred[share];
        std::ranges::transform(rows[0], centre, own.begin(), std::minus());
        cosines[row] = {row, dotProduct(own, direction) / std::sqrt(dotProduct(own, own) * length)};
    });
    return cosines;
}

std::vector<double> rowOf(const Tensor& embedding, std::int64_t row, const Job& job) {
    std::vector<double> values;
    for (const Element& value : TensorReader(embedding, job).elements(embedding.layout().selected(0, row)))
        values.push_back(toDouble(value));
    return values;
}

/// The direction that most of those rows have in common, as seen from `centre`. Zero unless three or more have one.
std::vector<double> commonDrift(const Tensor& embedding, std::span<const std::int64_t> rows,
                                const std::vector<double>& centre, const Job& job) {
    std::vector<std::vector<double>> directions;
    for (std::size_t place = 0; place < rows.size(); place += 1 + rows.size() / mostReferences) {
        std::vector<double>& own = directions.emplace_back(rowOf(embedding, rows[place], job));
        std::ranges::transform(own, centre, own.begin(), std::minus());
        std::ranges::transform(own, own.begin(),
                               [length = std::sqrt(dotProduct(own, own))](double value) { return value / length; });
    }
    std::vector<double> drift(centre.size());
    std::int64_t most = 2;
    for (const std::vector<double>& own : directions) {
        job.checkpoint();
        if (const auto alike =
                std::ranges::count_if(directions, [&](const auto& other) { return dotProduct(own, other) > twins; });
            alike > most) {
            most = alike;
            drift = own;
        }
    }
    return drift;
}

} // namespace

std::vector<SimilarRow> nearestRows(const Tensor& embedding, std::int64_t row, std::size_t count, const Job& job) {
    requireRealMatrix(embedding);
    const std::vector<double> own = rowOf(embedding, row, job);
    std::vector<SimilarRow> rows = cosinesOf(embedding, own, std::vector<double>(own.size()), job);
    std::erase_if(rows, [row](const SimilarRow& each) { return each.row == row || std::isnan(each.cosine); });
    std::ranges::stable_sort(rows, std::greater(), &SimilarRow::cosine);
    rows.resize(std::min(rows.size(), count));
    return rows;
}

std::vector<SimilarRow> untrainedRows(const Tensor& embedding, std::span<const std::int64_t> rare, const Job& job) {
    requireRealMatrix(embedding);
    const RowWalk walk({embedding}, job);
    std::vector<double> norms(embedding.shape()[0]);
    auto sums = walk.columnSums();
    walk.run([&](std::int64_t share, std::int64_t row, std::span<const RowWalk::Row> rows) {
        norms[row] = std::sqrt(dotProduct(rows[0], rows[0]));
        if (std::isfinite(norms[row]))
            std::ranges::transform(sums[share], rows[0], sums[share].begin(), std::plus());
    });
    std::vector<double> centre = RowWalk::totalOf(sums);
    for (double& sum : centre)
        sum /= static_cast<double>(norms.size());
    std::vector<SimilarRow> rows = cosinesOf(embedding, commonDrift(embedding, rare, centre, job), centre, job);
    std::erase_if(rows, [&, faint = faintNorm * medianNorm(norms)](const SimilarRow& each) {
        const bool isUntrained = each.cosine > sameDrift || norms[each.row] <= faint;
        return !isUntrained;
    });
    return rows;
}

} // namespace loupe
