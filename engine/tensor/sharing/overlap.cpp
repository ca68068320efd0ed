#include "engine/tensor/sharing/overlap.h"

#include "engine/platform/checked.h"
#include "engine/tensor/tensor.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace loupe {
namespace {

/// coefficient · x, for an integer x from 0 to bound.
struct Term {
    std::int64_t coefficient;
    std::int64_t bound;
};

/// By doubling, since the product may not fit 64 bits.
std::int64_t multiplyModulo(std::int64_t a, std::int64_t b, std::int64_t modulus) {
    std::int64_t product = 0;
    for (a %= modulus; b > 0; b /= 2, a = a * 2 % modulus)
        if (b % 2 == 1)
            product = (product + a) % modulus;
    return product;
}

/// For a value that has no factor in common with the modulus, by the extended Euclidean algorithm.
std::int64_t inverseModulo(std::int64_t value, std::int64_t modulus) {
    std::int64_t remainder = modulus;
    std::int64_t nextRemainder = value % modulus;
    std::int64_t inverse = 0;
    std::int64_t nextInverse = 1;
    while (nextRemainder != 0) {
        const std::int64_t quotient = remainder / nextRemainder;
        remainder = std::exchange(nextRemainder, remainder - quotient * nextRemainder);
        inverse = std::exchange(nextInverse, inverse - quotient * nextInverse);
    }
    return (inverse % modulus + modulus) % modulus;
}

/// Decides whether a sum of terms can equal a target, by a search that tries the largest coefficient first.
class BoundedSum {
public:
    BoundedSum(std::vector<Term> terms, std::int64_t work) : m_work(work) {
        std::ranges::sort(terms, {}, &Term::coefficient);
        for (const Term term : terms)
            if (term.coefficient > 0 && term.bound > 0)
                add(term);
        for (const Term term : m_terms) {
            m_reach.push_back(m_reach.back() + term.coefficient * term.bound);
            m_divisor.push_back(std::gcd(m_divisor.back(), term.coefficient));
        }
    }

    Overlap reaches(std::int64_t target) { return search(m_terms.size(), target); }

private:
    /// A term joins a smaller one that fills the gaps between its multiples.
    void add(Term term) {
        for (Term& smaller : m_terms) {
            const std::int64_t ratio = term.coefficient / smaller.coefficient;
            if (term.coefficient % smaller.coefficient == 0 && ratio <= smaller.bound + 1) {
                smaller.bound += ratio * term.bound;
                return;
            }
        }
        m_terms.push_back(term);
    }

    /// Uses the first `count` terms.
    Overlap search(std::size_t count, std::int64_t target) {
        if (target < 0 || target > m_reach[count] || (count > 0 && target % m_divisor[count] != 0))
            return Overlap::No;
        if (count <= 1)
            return Overlap::Yes;

        // What this term leaves must be within reach of the others, and a multiple of their common divisor.
        const Term term = m_terms[count - 1];
        const std::int64_t period = m_divisor[count - 1] / m_divisor[count];
        const std::int64_t residue = multiplyModulo(target / m_divisor[count],
                                                    inverseModulo(term.coefficient / m_divisor[count], period), period);
        const std::int64_t lowest =
            divideRoundingUp(std::max<std::int64_t>(target - m_reach[count - 1], 0), term.coefficient);
        const std::int64_t highest = std::min(term.bound, target / term.coefficient);
        const std::int64_t skipped = ((residue - lowest) % period + period) % period;
        for (std::int64_t room = highest - lowest - skipped; room >= 0; room -= period) {
            if (--m_work < 0)
                return Overlap::Undecided;
            if (const Overlap found = search(count - 1, target - (highest - room) * term.coefficient);
                found != Overlap::No)
                return found;
        }
        return Overlap::No;
    }

    std::vector<Term> m_terms;
    std::vector<std::int64_t> m_reach{0};   ///< The largest sum of the first n terms.
    std::vector<std::int64_t> m_divisor{0}; ///< The greatest common divisor of their coefficients.
    std::int64_t m_work;
};

void appendTerms(std::vector<Term>& terms, const Layout& layout, std::int64_t itemSize) {
    terms.push_back({1, itemSize - 1});
    for (int axis = 0; axis < layout.rank(); ++axis)
        terms.push_back({std::abs(layout.strides[axis]), layout.shape[axis] - 1});
}

} // namespace

Overlap overlap(const Layout& a, std::int64_t aItemSize, const Layout& b, std::int64_t bItemSize, std::int64_t work) {
    const Range aExtent = a.extent(aItemSize);
    const Range bExtent = b.extent(bItemSize);
    if (aItemSize == 0 || bItemSize == 0 || aExtent.intersected(bExtent).empty())
        return Overlap::No;

    // Counting up from a's lowest byte and down from b's highest, they meet if the steps add up to the distance.
    std::vector<Term> terms;
    appendTerms(terms, a, aItemSize);
    appendTerms(terms, b, bItemSize);
    return BoundedSum(std::move(terms), work).reaches(bExtent.end - 1 - aExtent.begin);
}

Overlap overlap(const Tensor& a, const Tensor& b, std::int64_t work) {
    if (a.storage() != b.storage())
        return Overlap::No;
    return overlap(a.layout(), a.type().size(), b.layout(), b.type().size(), work);
}

Overlap selfOverlap(const Layout& layout, std::int64_t itemSize, std::int64_t work) {
    if (layout.count() == 0 || layout.isRowMajor(itemSize))
        return Overlap::No;
    // Only the difference of two indices matters, so on the first axis where they differ, one may be taken as 0.
    Overlap answer = Overlap::No;
    for (Layout rest = layout; rest.rank() > 0; rest = rest.selected(0, 0)) {
        const Overlap found =
            overlap(rest.sliced(0, 0, 1), itemSize, rest.sliced(0, 1, rest.shape[0] - 1), itemSize, work);
        if (found == Overlap::Yes)
            return found;
        if (found == Overlap::Undecided)
            answer = found;
    }
    return answer;
}

} // namespace loupe
