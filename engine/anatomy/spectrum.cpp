#include "engine/anatomy/spectrum.h"

#include "engine/analysis/rows.h"
#include "engine/analysis/statistics.h"
#include "engine/anatomy/norms.h"
#include "engine/ops/arrange.h"
#include "engine/ops/dispatcher.h"
#include "engine/ops/linear_algebra.h"
#include "engine/ops/products.h"
#include "engine/ops/term.h"

#include <cmath>
#include <numeric>

namespace loupe {
namespace {

constexpr std::int64_t estimated = 64;
constexpr std::int64_t probes = 2 * estimated;
constexpr int powerIterations = 3;
constexpr Scalar wide = Scalar::Float64;

std::vector<double> doublesOf(const Tensor& tensor, const Job& job) {
    std::vector<double> values(tensor.count());
    const Tensor widened = ops::cast(tensor, wide);
    TensorReader(widened, job).read(widened.layout(), std::as_writable_bytes(std::span(values)));
    return values;
}

double sumOfSquares(const Tensor& tensor, const Job& job) {
    const std::vector<double> values = doublesOf(tensor, job);
    return dotProduct(values, values);
}

/// Gram-Schmidt, twice over. A row that adds no direction becomes zero.
Tensor orthonormalRows(const Tensor& matrix, const Job& job) {
    std::vector<double> values = doublesOf(matrix, job);
    const auto rowAt = [&, width = matrix.shape()[1]](std::int64_t row) {
        return std::span(values).subspan(row * width, width);
    };
    for (std::int64_t number = 0; number < matrix.shape()[0]; ++number) {
        job.checkpoint();
        const std::span<double> row = rowAt(number);
        const double before = dotProduct(row, row);
        for (std::int64_t step = 0; step < 2 * number; ++step)
            std::ranges::transform(row, rowAt(step % number), row.begin(),
                                   [along = dotProduct(row, rowAt(step % number))](double own, double other) {
                                       return own - along * other;
                                   });
        const double left = dotProduct(row, row);
        std::ranges::transform(
            row, row.begin(),
            [factor = left > 1e-24 * before ? 1 / std::sqrt(left) : 0](double own) { return own * factor; });
    }
    return ops::fromHost(wide, matrix.shape(), std::as_bytes(std::span(values)));
}

/// XᵀX for a tall X, divided by the square of `scale`, so that no power of it overflows.
class Gram {
public:
    Gram(Tensor tall, double scale, const Job& job) : m_tall(std::move(tall)), m_scale(scale), m_job(&job) {}

    Tensor whole() const {
        return sumOverBands([](const Tensor& band) { return ops::matmul(ops::reverseAxes(band), band, wide); });
    }

    /// rows · XᵀX
    Tensor after(const Tensor& rows) const {
        return sumOverBands([&](const Tensor& band) {
            return ops::matmul(ops::matmul(rows, ops::reverseAxes(band), wide), band, wide);
        });
    }

private:
    Tensor sumOverBands(const std::function<Tensor(const Tensor&)>& product) const {
        const std::int64_t height = m_tall.shape()[0];
        const std::int64_t step = std::max<std::int64_t>((1 << 21) / m_tall.shape()[1], 128);
        Tensor sum = ops::scalar(0.0);
        for (std::int64_t first = 0; first < height; first += step) {
            m_job->checkpoint();
            const Tensor band = ops::narrow(m_tall, 0, first, std::min(step, height - first));
            sum = ops::Term(product(ops::Term(band, wide) / m_scale)) + sum;
            m_job->advance(band.count());
        }
        return sum;
    }

    Tensor m_tall;
    double m_scale;
    const Job* m_job;
};

} // namespace

Spectrum Spectrum::of(const Tensor& matrix, const Job& job, std::int64_t longestExactSide) {
    requireRealMatrix(matrix);
    const std::int64_t side = std::ranges::min(matrix.shape());
    if (side > 1 << 16)
        fail("both of its sides are longer than 65,536");
    Spectrum spectrum{.isEstimate = side > std::max(longestExactSide, probes)};
    job.expect(static_cast<double>(matrix.count()) * (spectrum.isEstimate ? 2 + powerIterations : 2));
    const Statistics found = statistics(matrix, ComplexPart::Real, job);
    if (found.nan + found.inf > 0)
        fail("some of its values are not finite");
    const double rms = std::hypot(found.mean, found.std);
    if (rms == 0)
        return {.values = std::vector<double>(side)};

    const ops::Dispatcher dispatcher(job);
    const Gram gram(matrix.shape()[1] == side ? matrix : ops::reverseAxes(matrix), rms, job);
    double fourthPowers = 0;
    const auto projected = [&] {
        ops::RandomStream random{1};
        Tensor basis = random.normal(wide, {probes, side});
        for (int iteration = 0; iteration < powerIterations; ++iteration)
            basis = orthonormalRows(gram.after(basis), job);
        const Tensor images = gram.after(ops::concatenate({basis, random.normal(wide, {probes, side})}, 0, wide));
        const Tensor ofBasis = ops::narrow(images, 0, 0, probes);
        const Tensor ofNoise = ops::narrow(images, 0, probes, probes);
        // Σσ⁴ is exact within the basis. Outside it, it is Hutchinson's estimate.
        const Tensor outside =
            ops::Term(ofNoise) - ops::matmul(ops::matmul(ofNoise, ops::reverseAxes(basis), wide), basis, wide);
        fourthPowers = sumOfSquares(ofBasis, job) + sumOfSquares(outside, job) / probes;
        return ops::matmul(ofBasis, ops::reverseAxes(basis), wide);
    };
    spectrum.values = doublesOf(ops::eigenvalues(spectrum.isEstimate ? projected() : gram.whole(), wide), job);
    std::ranges::reverse(spectrum.values);
    if (spectrum.isEstimate)
        spectrum.values.resize(estimated);
    else
        fourthPowers = dotProduct(spectrum.values, spectrum.values);
    spectrum.effectiveRank = std::pow(static_cast<double>(matrix.count()), 2) / fourthPowers;
    std::vector<double> sums(spectrum.values.size());
    std::partial_sum(spectrum.values.begin(), spectrum.values.end(), sums.begin());
    const auto enough =
        std::ranges::find_if(sums, [&](double sum) { return sum >= 0.9 * static_cast<double>(matrix.count()); });
    spectrum.holdingNineTenths = enough != sums.end() ? enough - sums.begin() + 1 : 0;
    for (double& value : spectrum.values)
        value = rms * std::sqrt(std::max(value, 0.0));
    return spectrum;
}

} // namespace loupe
