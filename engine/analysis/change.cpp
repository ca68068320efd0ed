#include "engine/analysis/change.h"

#include "engine/analysis/difference.h"
#include "engine/analysis/simd/sums.h"
#include "engine/analysis/summary.h"
#include "engine/analysis/walk.h"
#include "engine/tensor/sources/computed_source.h"

#include <cmath>

namespace loupe {
namespace {

Change changeInOnePass(const Tensor& earlier, const Tensor& now, const Job& job) {
    struct Share {
        Summary now;
        simd::Squares squares;
    };
    const TensorReader before(earlier.viewAs(StorageOrder(earlier.layout()).layout()), job);
    const Walk walk(now, job);
    std::vector<Share> shares(walk.shares());
    walk.run([&](const Walk::Step& step) {
        Share& share = shares[step.share];
        share.now.merge(Summary::of(now.scalar(), ComplexPart::Magnitude, step.elements));
        if (share.now.nan + share.now.inf > 0)
            return;
        Scratch scratch;
        const Range run{step.first, step.first + std::ssize(step.elements) / now.type().size()};
        share.squares += simd::squaresOfChange(now.scalar(), readRun(before, run, scratch), step.elements);
    });
    Share all;
    for (const Share& share : shares) {
        all.now.merge(share.now);
        all.squares += share.squares;
    }
    Change change{statisticsOf(all.now, now.type())};
    if (change.now.finite == now.count() && std::isfinite(all.squares.ofEarlier))
        change.relative = all.squares.ofChange == 0 ? 0 : std::sqrt(all.squares.ofChange / all.squares.ofEarlier);
    return change;
}

} // namespace

Change changeOf(const Tensor& earlier, const Tensor& now, const Job& job) {
    const Scalar type = now.scalar();
    if (earlier.scalar() == type && type >= Scalar::Float16 && type <= Scalar::Float32 &&
        earlier.layout().strides == now.layout().strides && elementsToWalk(now) == now.count() &&
        (TensorReader(now, job).sequential() || !TensorReader(earlier, job).sequential()))
        return changeInOnePass(earlier, now, job);
    Change change{statistics(now, ComplexPart::Magnitude, job)};
    if (change.now.finite == now.count())
        if (const Difference difference = differenceOf(earlier, now, {}, job); difference.incomparable == 0)
            change.relative = difference.relativeError;
    return change;
}

} // namespace loupe
