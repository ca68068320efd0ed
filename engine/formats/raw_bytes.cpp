#include "engine/formats/raw_bytes.h"

#include "engine/platform/checked.h"
#include "engine/platform/text.h"

#include <charconv>

namespace loupe {
namespace {

DType typeOf(const RawLayout& layout) {
    const std::vector<std::string_view> names = rawTypeNames();
    const std::optional<DType> type = DType::named(layout.dtype);
    if (!type || std::ranges::count(names, layout.dtype) == 0)
        fail("{} is not a type; use a name such as uint8, int32, bfloat16 or float32", quote(layout.dtype));
    return type->bigEndian(layout.bigEndian);
}

/// With its -1 worked out.
Shape resolvedShape(const RawLayout& layout, std::int64_t bytes) {
    const DType type = typeOf(layout);
    if (layout.offset < 0 || layout.offset > bytes)
        fail("the offset {} lies outside its {} bytes", layout.offset, grouped(bytes));
    if (std::ranges::count(layout.shape, -1) > 1)
        fail("only one length of the shape can be -1");
    const std::int64_t available = bytes - layout.offset;
    Shape shape = layout.shape;
    if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
        *open = 1;
        const std::int64_t each = checkedMultiply(elementCount(shape), type.size());
        if (each == 0 || available % each != 0)
            fail("the {} bytes after the offset do not divide into steps of {} bytes, which that type and shape need",
                 grouped(available), grouped(each));
        *open = available / each;
    }
    if (const std::int64_t needed = checkedMultiply(elementCount(shape), type.size()); needed > available)
        fail("{} of {} takes {} bytes, and only {} follow the offset", shapeText(shape), type.name(), grouped(needed),
             grouped(available));
    return shape;
}

} // namespace

Shape parseRawShape(std::string_view text) {
    constexpr std::string_view between = " ,x×()[]";
    Shape shape;
    for (std::size_t at = text.find_first_not_of(between); at < text.size(); at = text.find_first_not_of(between, at)) {
        const char* const first = &text[at];
        const auto read = std::from_chars(first, first + (text.size() - at), shape.emplace_back());
        if (read.ec != std::errc())
            fail("{} is not a shape; write its lengths as in 4096,-1", quote(text));
        at += read.ptr - first;
    }
    return shape;
}

std::vector<std::string_view> rawTypeNames() {
    std::vector<std::string_view> names(static_cast<std::size_t>(Scalar::Ticks));
    for (std::size_t number = 0; number < names.size(); ++number)
        names[number] = nameOf(static_cast<Scalar>(number));
    return names;
}

Tensor rawView(const Tensor& bytes, const RawLayout& layout) {
    const DType type = typeOf(layout);
    return {type, Layout::rowMajor(resolvedShape(layout, bytes.count()), type.size(), layout.offset), bytes.storage()};
}

} // namespace loupe
