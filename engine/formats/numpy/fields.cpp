#include "engine/formats/numpy/fields.h"

#include "engine/platform/checked.h"
#include "engine/platform/limits.h"

namespace loupe {

using python::Value;

std::int64_t appendFields(std::vector<Field>& fields, const Value& descr, const std::string& name) {
    limits::requireNameBytes(std::ssize(name));
    if (!python::as<python::Sequence>(descr)) {
        fields.push_back({name, NumpyType(python::textOf(descr)), {}});
        return fields.back().type.size;
    }
    std::int64_t size = 0;
    for (const Value& member : python::itemsOf(descr)) {
        const Value label = python::requireItem(member, 0, "field name");
        const auto titleAndName = python::itemsOf(label);
        const std::string_view key = python::textOf(titleAndName.empty() ? label : titleAndName.back());
        const auto parts = python::itemsOf(member);
        const Shape repeats = parts.size() > 2 ? python::requireIntegers(parts[2], "field shape") : Shape();

        const std::size_t first = fields.size();
        const std::int64_t memberSize =
            appendFields(fields, python::requireItem(member, 1, "field type"), fmt::format("{}.{}", name, key));
        if (key.empty()) // Padding
            fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(first), fields.end());
        const Layout outer = Layout::rowMajor(repeats, memberSize, size);
        for (Field& field : std::span(fields).subspan(first))
            field.within = outer.nested(field.within);
        size = checkedAdd(size, checkedMultiply(memberSize, outer.count()));
        limits::requireTensorCount(std::ssize(fields));
    }
    return size;
}

std::vector<TensorEntry> entriesOf(const std::vector<Field>& fields, const Layout& layout, const SourcePtr& source) {
    // With one object among its fields, the whole array is a pickle.
    const auto pickled = std::ranges::find(fields, "object", [](const Field& field) { return field.type.name; });
    const auto storage = std::make_shared<Storage>(Buffer(source));
    std::vector<TensorEntry> entries;
    entries.reserve(fields.size());
    for (const Field& field : fields) {
        entries.push_back(TensorEntry::guarded(field.name, [&](TensorEntry& entry) {
            const Layout whole = layout.nested(field.within);
            entry = {.dtype = field.type.name, .shape = whole.shape, .bytes = fields.size() == 1 ? source->size() : 0};
            const DType type = (pickled != fields.end() ? pickled->type : field.type).decodable();
            entry = TensorEntry::plain(Tensor(type, whole, storage), field.type.name);
        }));
    }
    return entries;
}

} // namespace loupe
