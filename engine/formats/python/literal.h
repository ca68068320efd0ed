#pragma once

#include "engine/formats/python/value.h"

namespace loupe::python {

/// Parses what repr() writes for dicts, lists, tuples, strings, integers, booleans and None. `text` is UTF-8.
Value parseLiteral(std::string_view text, Heap& heap);

} // namespace loupe::python
