#include "engine/ops/arrange.h"
#include "engine/script/libraries/torch/torch.h"

namespace loupe::script::torch {

void addArranging(BindingTable& table) {
    using enum Alias;
    const Section torch = section(table);
    const Section both = torch.under("torch Tensor");
    torch.add("cat|concat(tensors, dim=0, *, out=None)", Copy, "Tensors joined along an axis.", [](Call& call) {
        std::vector parts = call[0].tensors();
        const Scalar type = commonType(parts);
        // An empty vector joins anything, so that a result can be grown from one.
        const auto isEmptyVector = [](const Tensor& part) { return part.shape() == Shape{0}; };
        if (!parts.empty() && std::ranges::all_of(parts, isEmptyVector))
            return ops::zeros(type, {0});
        std::erase_if(parts, isEmptyVector);
        return ops::concatenate(parts, call[1].integer(), type);
    });
    torch.add("stack(tensors, dim=0, *, out=None)", Copy, "Tensors joined along a new axis.", [](Call& call) {
        const std::vector parts = call[0].tensors();
        return ops::stack(parts, call[1].integer(), commonType(parts));
    });
    both.add("flip(input, *dims)", Copy, "Reversed along axes. It copies, since strides cannot be negative.",
             [](Call& call) {
                 const Tensor self = call.self();
                 const Axes axes = call[1].axes(std::max(self.rank(), 1));
                 return call.copied(
                     ops::copy(self.rank() == 0 ? self : ops::flip(self, axes), self.scalar(), orderOfResult({self})),
                     translatable("PyTorch has no negative strides"));
             });
    both.under("Tensor").add("repeat(input, *repeats)", Copy, "The whole tensor, repeated.", [](Call& call) {
        if (std::ssize(call[1].integers()) < call.self().rank())
            fail("there must be a number of repeats for each of the {} axes", call.self().rank());
        return ops::tile(call.self(), call[1].integers());
    });
    both.add("tile(input, *dims)", Copy, "The whole tensor, repeated.",
             [](Call& call) { return ops::tile(call.self(), call[1].integers()); });
    both.add("triu|tril(input, diagonal=0, *, out=None)", Copy, "The upper, or lower, triangle, with zeros elsewhere.",
             [](Call& call) { return ops::triangle(call.self(), call[1].integer(), call.binding().name == "triu"); });
}

} // namespace loupe::script::torch
