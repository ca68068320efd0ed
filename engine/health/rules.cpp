#include "engine/health/rules.h"

#include "engine/analysis/search.h"
#include "engine/analysis/simd/convert.h"
#include "engine/analysis/walk.h"
#include "engine/analysis/zero_runs.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

#include <cmath>

namespace loupe {
namespace {

// Published models reach 792 in a weight, 5,739 in a running variance, 186 times the rms, and 192 zeros in a row.
constexpr double largestWeight = 1e6;
constexpr double largestStatistic = 1e12;
constexpr double loneliestWeight = 1000;   ///< Times the rms of all the others.
constexpr std::int64_t longZeroRun = 1024; ///< A page of float32.
constexpr std::int64_t fewestForZeros = 64;

class Examination {
public:
    Examination(const Tensor& tensor, const Statistics& found, Role role, const Job& job)
        : m_tensor(tensor), m_found(found), m_role(role), m_job(job), m_count(found.finite + found.nan + found.inf),
          m_extreme(-toDouble(found.min) > toDouble(found.max) ? found.min : found.max) {}

    std::vector<Finding> run() && {
        if (const std::optional<double> value = maskValue()) {
            m_findings.push_back({FindingKind::Mask, phrase("it holds only 0 and {}", roundedText(*value, 4))});
            return std::move(m_findings);
        }
        if (m_found.nan > 0)
            addAt(FindingKind::Nan,
                  m_found.nan == 1 ? translated("1 NaN") : phrase("{} NaN, the first", grouped(m_found.nan)),
                  {Sought::Kind::Nan});
        if (m_found.inf > 0)
            addAt(FindingKind::Infinity,
                  m_found.inf == 1 ? translated("1 infinity")
                                   : phrase("{} infinities, the first", grouped(m_found.inf)),
                  {Sought::Kind::Infinity});
        if (isOutOfRange())
            addAt(FindingKind::Magnitude, phrase("no trained value is as large as its {}", roundedText(m_extreme, 3)),
                  {Sought::Kind::Value, m_extreme});
        else if (isInexact(m_tensor.scalar()) && m_found.outlierScore() >= notableOutlierScore)
            m_findings.push_back({FindingKind::Outlier, phrase("{} is {:.0f} times its root mean square",
                                                               roundedText(m_extreme, 3), m_found.outlierScore())});
        if (m_role >= Role::Matrix)
            lookForZeros();
        std::ranges::sort(m_findings, {}, &Finding::kind);
        return std::move(m_findings);
    }

private:
    void add(FindingKind kind, const std::string& what, std::optional<Index> index) {
        const bool hasPlace = index && !index->empty();
        m_findings.push_back({kind,
                              hasPlace ? phrase("{} at [{}]", what, fmt::to_string(fmt::join(*index, ", "))) : what,
                              std::move(index)});
    }

    void addAt(FindingKind kind, const std::string& what, const Sought& sought) {
        // A sparse tensor may be too large to walk through, though its statistics are known.
        const bool canSearch =
            elementsToWalk(m_tensor) <= limits::expandedElements || Population(m_tensor, m_job).implicitZeros == 0;
        add(kind, what, canSearch ? findNext(m_tensor, sought, std::nullopt, m_job) : std::nullopt);
    }

    /// Empty if it has both.
    std::optional<double> onlyInfinity() const {
        std::atomic<bool> positive = false;
        std::atomic<bool> negative = false;
        Walk(Population(m_tensor, m_job).distinct, m_job).run([&](const Walk::Step& step) {
            simd::withNumbers(m_tensor.scalar(), ComplexPart::Real, step.elements, [&](auto numbers) {
                const auto [low, high] = std::ranges::minmax(numbers);
                if (low < 0)
                    negative = true;
                if (high > 0)
                    positive = true;
            });
        });
        constexpr double infinity = std::numeric_limits<double>::infinity();
        return positive && negative ? std::nullopt : std::optional(positive ? infinity : -infinity);
    }

    /// The one value that a mask has beside zero. What was learnt is no mask, however it looks.
    std::optional<double> maskValue() const {
        const bool mayBeMask = m_role == Role::Data || m_role == Role::Vector || m_role == Role::Matrix;
        if (!mayBeMask || m_tensor.type().typeClass() != TypeClass::Float || m_found.nan > 0 || m_found.zeros == 0 ||
            m_found.zeros == m_count)
            return std::nullopt;
        if (m_found.inf > 0)
            return m_found.zeros == m_found.finite ? onlyInfinity() : std::nullopt;
        // Values of one sign reach this mean only if each of them is the extreme.
        const double share = static_cast<double>(m_count - m_found.zeros) / static_cast<double>(m_count);
        const bool hasOneSign = toDouble(m_found.min) == 0 || toDouble(m_found.max) == 0;
        const double value = toDouble(m_extreme);
        return hasOneSign && std::abs(m_found.mean / value / share - 1) < 1e-12 ? std::optional(value) : std::nullopt;
    }

    bool isOutOfRange() const {
        if (m_role == Role::Data || m_found.finite == 0)
            return false;
        if (std::abs(toDouble(m_extreme)) > (m_role >= Role::Weight ? largestWeight : largestStatistic))
            return true;
        // A flipped bit cannot take a float16 that far, but leaves it far from all the others.
        const auto count = static_cast<double>(m_found.finite);
        const double squaredScore = m_found.outlierScore() * m_found.outlierScore();
        return m_role >= Role::Weight && m_found.finite >= longZeroRun && 2 * m_found.zeros < m_found.finite &&
               squaredScore * (count - 1) > loneliestWeight * loneliestWeight * (count - squaredScore);
    }

    void lookForZeros() {
        if (m_found.zeros == m_count && m_count >= fewestForZeros)
            return void(
                m_findings.push_back({FindingKind::Zeros, phrase("all its {} values are zero", grouped(m_count))}));
        if (m_found.zeros < longZeroRun || m_found.zeros == m_count)
            return;
        if (const Population population(m_tensor, m_job); population.implicitZeros > 0 || population.repeats > 1)
            return;
        const std::vector<Range> runs = zeroRunsIn(m_tensor, longZeroRun, m_job);
        std::int64_t inRuns = 0;
        for (const Range run : runs)
            inRuns += run.size();
        const bool isPruned = 3 * (m_found.zeros - inRuns) > m_count - inRuns;
        const std::int64_t row = m_tensor.shape().back();
        Range longest;
        for (const Range run : runs)
            if (const bool isPadding = m_role == Role::Embedding && run.begin % row == 0 && run.end % row == 0;
                !isPadding && run.size() > longest.size())
                longest = run;
        if (!isPruned && !longest.empty())
            add(FindingKind::Zeros, phrase("{} zeros in a row, the first", grouped(longest.size())),
                StorageOrder(m_tensor.layout()).indexAt(longest.begin));
    }

    const Tensor& m_tensor;
    const Statistics& m_found;
    Role m_role;
    const Job& m_job;
    std::int64_t m_count;
    Element m_extreme; ///< The finite value that is farthest from zero.
    std::vector<Finding> m_findings;
};

} // namespace

std::vector<Finding> findingsIn(const Tensor& tensor, const Statistics& found, Role role, const Job& job) {
    return Examination(tensor, found, role, job).run();
}

} // namespace loupe
