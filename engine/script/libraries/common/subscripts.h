#pragma once

#include "engine/ops/indexing.h"
#include "engine/script/binding/call.h"

namespace loupe::script {

/// What stands between square brackets.
struct Subscripts {
    explicit Subscripts(const Value& key);

    std::vector<ops::Subscript> items;

    /// Why the result is a copy, if it is one.
    std::string_view reason = translatable("an index that is a tensor cannot be written as strides");
};

/// How many bytes an assignment to `selection` writes.
std::int64_t bytesOf(const ops::Selection& selection, const Tensor& source);

} // namespace loupe::script
