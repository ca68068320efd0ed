#include "engine/vulkan/kernels.h"

namespace loupe::vulkan {
namespace {

constexpr std::int64_t share = 256 * groupSize;

/// Operand 1 goes through the elements, and operand 0 is left for the results.
void forEachTileOf(const Call& call, const Views& views,
                   const std::function<void(LoopNest&, std::int64_t groups)>& visit) {
    LoopNest nest(views);
    nest.addAxes(views, views[1].shape(), LoopNest::Role::Parallel, 1);
    forEachTile(nest, call.limits(), [&](LoopNest tile) { visit(tile, divideRoundingUp(tile.work(), share)); });
}

/// Launches a shader with new memory for operand 0, and waits for what it writes there.
template <typename Result>
std::vector<Result> resultsOf(const Call& call, LoopNest& tile, const Launch& launch, std::int64_t count) {
    const auto words = static_cast<std::int64_t>(count * sizeof(Result) / 4);
    const View results = call.temporary(Scalar::Int32, {words}, Filling::Zeros);
    tile.operands[0] = LoopNest::operandOf(results);
    tile.operands[0].window = Range{0, words};
    call.launch(tile, launch);
    call.submit();
    std::vector<Result> downloaded(count);
    results.block->download(0, std::as_writable_bytes(std::span(downloaded)), call.job);
    return downloaded;
}

} // namespace

/// The sums are taken in float64, in which the squares of a 64-bit type could overflow.
bool Block::measures(Scalar type) const {
    return m_device->info().hasFloat64 && sizeOf(type) <= 4 &&
           (!isInexact(type) || (type >= Scalar::Float16 && type <= Scalar::Float32));
}

std::vector<Moments> Block::momentsOfShares(Scalar type, const Layout& layout, const Job& job) const {
    const Call call{*m_device, job};
    std::vector<Moments> all;
    forEachTileOf(call, {View(), {shared_from_this(), type, layout}}, [&](LoopNest& tile, std::int64_t groups) {
        std::ranges::copy(resultsOf<Moments>(call, tile, {"moments", Scalar::Float64, groups, {}, {share}}, groups),
                          std::back_inserter(all));
    });
    return all;
}

std::vector<std::int64_t> Block::histogram(Scalar type, const Layout& layout, double low, double high, int bins,
                                           const Job& job) const {
    const Call call{*m_device, job};
    std::vector<std::int64_t> counts(bins);
    const Views views = {
        View(), {shared_from_this(), type, layout}, View::of(Scalar::Float64, low), View::of(Scalar::Float64, high)};
    forEachTileOf(call, views, [&](LoopNest& tile, std::int64_t groups) {
        std::ranges::transform(
            counts,
            resultsOf<std::uint32_t>(call, tile, {"histogram", Scalar::Float64, groups, {}, {share, bins}}, bins),
            counts.begin(), std::plus());
    });
    return counts;
}

} // namespace loupe::vulkan
