#include "engine/formats/archive/zip_archive.h"
#include "engine/formats/format.h"
#include "engine/formats/numpy/numpy_type.h"
#include "engine/formats/python/literal.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

namespace loupe {
namespace {

using python::Value;

constexpr std::string_view signature = "\x93NUMPY";
constexpr std::string_view memberSuffix = ".npy";

/// A part of an array's element that becomes one tensor. An array that is not structured has a single one.
struct Field {
    std::string name;
    NumpyType type;
    Layout within; ///< Its place in one element, with the axes of the sub-arrays that it lies in.
};

/// Appends the fields that `descr` describes, placed at offset 0, and returns the size of the whole.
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

struct Header {
    std::string text;
    std::int64_t end;
};

Header readHeader(const ZipArchive::Contents& array, const Job& job) {
    const auto read = [&](Range range) {
        return (range.end <= array.head->size() ? array.head : array.whole)->readText(range, job);
    };
    const std::string start = read({0, 12});
    if (!start.starts_with(signature))
        fail("it does not start as a .npy array does");
    const int version = static_cast<unsigned char>(start[6]);
    if (version < 1 || version > 3)
        fail("it is of .npy version {}, and only versions 1 to 3 are read", version);
    const std::int64_t begin = version == 1 ? 10 : 12;
    const std::int64_t length = version == 1 ? load<std::uint16_t>(&start[8]) : load<std::uint32_t>(&start[8]);
    limits::requireHeaderBytes(length);
    const std::string text = read({begin, begin + length});
    return {version == 3 ? text : latin1ToUtf8(text), begin + length};
}

struct Array {
    std::vector<TensorEntry> tensors;
    std::int64_t strayBytes = 0;
};

Array readArray(const ZipArchive::Contents& contents, const std::string& name, const Job& job) {
    const Header header = readHeader(contents, job);
    python::Heap heap;
    const Value dict = python::parseLiteral(header.text, heap);
    const Value order = python::entryOf(dict, "fortran_order");
    if (!std::holds_alternative<bool>(order))
        fail("its header is damaged: it does not give \"fortran_order\"");
    std::vector<Field> fields;
    const std::int64_t itemSize = appendFields(fields, python::entryOf(dict, "descr"), name);
    const auto arrange = python::isTrue(order) ? Layout::columnMajor : Layout::rowMajor;
    const Layout layout = arrange(python::requireIntegers(python::entryOf(dict, "shape"), "shape"), itemSize, 0);

    // With one object among its fields, the whole array is a pickle.
    const auto pickled = std::ranges::find(fields, "object", [](const Field& field) { return field.type.name; });
    const std::int64_t available = contents.whole->size() - header.end;
    const std::int64_t bytes = pickled != fields.end() ? available : checkedMultiply(layout.count(), itemSize);
    const auto storage = std::make_shared<Storage>(Buffer(subSource(contents.whole, header.end, bytes)));

    Array array{.strayBytes = available - bytes};
    for (const Field& field : fields) {
        array.tensors.push_back(TensorEntry::guarded(field.name, [&](TensorEntry& entry) {
            const Layout whole = layout.nested(field.within);
            entry = {.dtype = field.type.name, .shape = whole.shape, .bytes = fields.size() == 1 ? bytes : 0};
            const DType type = (pickled != fields.end() ? pickled->type : field.type).decodable();
            entry = TensorEntry::plain(Tensor(type, whole, storage), field.type.name);
        }));
    }
    return array;
}

void addArray(TensorFile& file, Array array) {
    for (TensorEntry& entry : array.tensors)
        file.add(std::move(entry));
    file.strayBytes += array.strayBytes;
}

TensorFile readNpy(const Input& input) {
    TensorFile file;
    addArray(file, readArray({input.source(), input.source()}, input.stem(), input.job()));
    return file;
}

bool isArray(const ZipArchive::Member& member) {
    return member.name.ends_with(memberSuffix);
}

TensorFile readNpz(const Input& input) {
    const ZipArchive& zip = *input.zip();
    TensorFile file;
    for (const ZipArchive::Member& member : zip.members()) {
        input.job().throwIfCancelled();
        if (!isArray(member)) {
            file.addOtherValue(member.name, "<a file that is not an array>");
            continue;
        }
        const std::string name = member.name.substr(0, member.name.size() - memberSuffix.size());
        Array array;
        TensorEntry failure =
            TensorEntry::guarded(name, [&](TensorEntry&) { array = readArray(zip.open(member), name, input.job()); });
        if (!failure.unsupported.empty())
            array.tensors.push_back(std::move(failure));
        addArray(file, std::move(array));
    }
    return file;
}

bool isNpz(const Input& input) {
    const ZipArchive* zip = input.zip();
    return zip && (zip->members().empty() || std::ranges::any_of(zip->members(), isArray));
}

} // namespace

Format npyFormat() {
    return {.id = "npy",
            .extensions = {"npy"},
            .recognises = [](const Input& input) { return input.head().starts_with(signature); },
            .readIndex = readNpy};
}

Format npzFormat() {
    return {.id = "npz", .extensions = {"npz"}, .recognises = isNpz, .readIndex = readNpz};
}

} // namespace loupe
