#include "engine/formats/archive/inflate_source.h"
#include "engine/formats/archive/inflater.h"
#include "engine/formats/byte_cursor.h"
#include "engine/formats/matlab/arrays.h"
#include "engine/formats/matlab/numbers.h"
#include "engine/formats/matlab/versions.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"
#include "engine/tensor/byte_order.h"

#include <array>

namespace loupe::matlab {
namespace {

constexpr std::int64_t fileHeaderBytes = 128;
constexpr std::int64_t tagBytes = 8;

enum ElementType : std::uint8_t { ArrayElement = 14, CompressedElement, Utf8Element };
enum Class : std::uint8_t {
    CellClass = 1,
    StructClass,
    OldObjectClass,
    CharClass,
    SparseClass,
    FirstNumberClass,
    FunctionClass = 16,
    OpaqueClass
};

constexpr std::int64_t complexFlag = 0x800;
constexpr std::int64_t logicalFlag = 0x200;

void requireParts(bool holds) {
    if (!holds)
        fail("it is damaged: a variable does not have the parts that it lists");
}

Scalar typeOfElement(std::int64_t type) {
    using enum Scalar;
    constexpr auto types = std::to_array<std::optional<Scalar>>({{},
                                                                 Int8,
                                                                 UInt8,
                                                                 Int16,
                                                                 UInt16,
                                                                 Int32,
                                                                 UInt32,
                                                                 Float32,
                                                                 {},
                                                                 Float64,
                                                                 {},
                                                                 {},
                                                                 Int64,
                                                                 UInt64,
                                                                 {},
                                                                 {},
                                                                 UInt8,
                                                                 UInt16,
                                                                 UInt32});
    if (const std::optional<Scalar> known = type < std::ssize(types) ? types.at(type) : std::nullopt)
        return *known;
    fail("it is damaged: its values are stored as the unknown type {}", type);
}

/// Reads the arrays in some bytes: those of the file, or those that one variable inflates to.
class Parser {
public:
    struct Tag {
        std::int64_t type;
        Range data;
    };

    /// Each call of `open` gives the same bytes. A stream is read fastest if each reader has its own.
    Parser(std::function<SourcePtr()> open, bool isBigEndian, const Job& job)
        : m_open(std::move(open)), m_cursor(m_open(), job), m_isBigEndian(isBigEndian), m_job(&job) {}

    /// Takes it from the front of `rest`. One of up to four bytes may lie within its tag.
    Tag next(Range& rest) {
        requireParts(rest.size() >= tagBytes);
        m_cursor.seek(rest.begin);
        const std::int64_t first = word();
        const std::int64_t begin = rest.begin + (first >> 16 > 0 ? 4 : tagBytes);
        const Tag tag{first & 0xffff, {begin, begin + (first >> 16 > 0 ? first >> 16 : word())}};
        requireParts(first >> 16 <= 4);
        const std::int64_t padding = tag.type == CompressedElement ? 0 : (rest.begin - tag.data.end) & 7;
        rest.begin = std::min(tag.data.end + padding, rest.end);
        // Some writers count more padding into an array than they write.
        requireParts(tag.type == ArrayElement || tag.type == CompressedElement || tag.data.end <= rest.end);
        return tag;
    }

    /// `name` is given its name as soon as that is known.
    ArrayPtr array(Range& outer, std::string& name, int depth = 0) {
        limits::requireNesting(depth);
        limits::requireTensorCount(++m_arrays);
        m_job->throwIfCancelled();
        const Tag whole = next(outer);
        requireParts(whole.type == ArrayElement);
        Range rest = whole.data.intersected({0, outer.end});
        if (whole.data.empty())
            return Array::ofTensors(
                [] { return std::vector{TensorEntry::plain(Tensor::zeros(Scalar::Float64, {0, 0}))}; });
        const Shape flags = integers(next(rest));
        requireParts(!flags.empty());
        const std::int64_t kind = flags[0] & 0xff;
        const Shape size = kind == OpaqueClass ? Shape() : integers(next(rest));
        name = text(next(rest));
        const auto container = std::make_shared<Array>(Array{Array::Kind::Object});
        std::int64_t items = 0;
        if (kind == OpaqueClass) {
            next(rest); // Its system of types.
            container->className = text(next(rest));
            items = 1;
        } else if (kind == OldObjectClass || kind == FunctionClass) {
            container->className = kind == FunctionClass ? "function_handle" : text(next(rest));
        } else if (kind == CellClass || kind == StructClass) {
            container->kind = kind == CellClass ? Array::Kind::Cell : Array::Kind::Struct;
            container->fields = kind == StructClass ? fieldNames(rest) : std::vector<std::string>();
            items = checkedMultiply(elementCount(size), kind == StructClass ? std::ssize(container->fields) : 1);
        } else {
            return Array::ofTensors([&] { return tensors(flags[0], size, rest); });
        }
        requireParts(items <= rest.size() / tagBytes);
        for (std::string unnamed; items > 0; --items)
            container->items.push_back(array(rest, unnamed, depth + 1));
        return container;
    }

private:
    std::int64_t word() {
        auto value = m_cursor.number<std::uint32_t>();
        if (m_isBigEndian)
            swapBytes(std::as_writable_bytes(std::span(&value, 1)), sizeof value);
        return value;
    }

    Shape integers(const Tag& tag) {
        limits::requireRank(tag.data.size() / 4);
        Shape words(tag.data.size() / 4);
        m_cursor.seek(tag.data.begin);
        std::ranges::generate(words, [this] { return word(); });
        return words;
    }

    std::string text(const Tag& tag) {
        limits::requireNameBytes(tag.data.size());
        m_cursor.seek(tag.data.begin);
        const std::string padded = m_cursor.text(tag.data.size());
        return padded.substr(0, padded.find('\0'));
    }

    std::vector<std::string> fieldNames(Range& rest) {
        const Shape width = integers(next(rest));
        const Range all = next(rest).data;
        requireParts(width.size() == 1 && (width[0] > 0 || all.empty()));
        std::vector<std::string> names;
        for (std::int64_t at = all.begin; at < all.end; at += width[0]) {
            limits::requireTensorCount(++m_arrays);
            names.push_back(text({0, {at, std::min(at + width[0], all.end)}}));
        }
        return names;
    }

    Tensor list(const Tag& tag, bool hasOwnStream = false) const {
        const DType type = DType(typeOfElement(tag.type)).bigEndian(m_isBigEndian);
        const SourcePtr source = hasOwnStream && tag.data.size() > 1 << 20 ? m_open() : m_cursor.source();
        return Tensor::over(subSource(source, tag.data.begin, tag.data.size()), type, {tag.data.size() / type.size()});
    }

    std::vector<TensorEntry> tensors(std::int64_t flags, const Shape& size, Range rest) {
        using enum Scalar;
        constexpr std::array classes = {Float64, Float32, Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64};
        const std::int64_t kind = flags & 0xff;
        if (kind == CharClass)
            return {TensorEntry::plain(strings(next(rest), size))};
        if (kind < SparseClass || kind - FirstNumberClass >= std::ssize(classes))
            fail("it is damaged: it is of the unknown class {}", kind);
        const Scalar type = (flags & logicalFlag) != 0 ? Bool
                            : kind == SparseClass      ? Float64
                                                       : classes.at(kind - FirstNumberClass);
        const std::optional<Tensor> rows = kind == SparseClass ? std::optional(list(next(rest))) : std::nullopt;
        const std::optional<Tensor> starts = rows ? std::optional(list(next(rest))) : std::nullopt;
        Tag stored = next(rest);
        if (rows && type == Bool && stored.data.size() <= rows->count()) // MATLAB marks these bytes as doubles.
            stored.type = 2;
        const Tensor real = list(stored);
        const std::optional<Tensor> imaginary =
            (flags & complexFlag) != 0 ? std::optional(list(next(rest), true)) : std::nullopt;
        std::vector<TensorEntry> numbers = numbersOf(type, rows ? real.shape() : size, real, imaginary);
        if (rows && starts)
            return {sparseMatrix(size, *numbers.front().inStorage(), *rows, *starts)};
        return numbers;
    }

    Tensor strings(const Tag& tag, Shape size) {
        limits::requireTextBytes(checkedMultiply(std::max(elementCount(size), tag.data.size()), 8));
        std::u32string characters;
        if (tag.data.empty()) {
            characters.assign(elementCount(size), ' ');
        } else if (tag.type == Utf8Element) {
            m_cursor.seek(tag.data.begin);
            characters = utf8ToUtf32(m_cursor.text(tag.data.size()));
            if (size.size() == 2 && size[0] == 1) // Writers differ in how they count what takes two units of UTF-16.
                size[1] = std::ssize(characters);
        } else {
            for (const std::uint64_t code : wholeNumbersOf(list(tag), *m_job))
                characters += static_cast<char32_t>(code);
        }
        return stringsOf(characters, size);
    }

    std::function<SourcePtr()> m_open;
    ByteCursor m_cursor;
    bool m_isBigEndian;
    const Job* m_job;
    std::int64_t m_arrays = 0;
};

/// A fault in one leaves the others as they are, since each has a stream of its own.
ArrayPtr compressedVariable(const SourcePtr& stream, bool isBigEndian, std::string& name, const Job& job) {
    const SourcePtr deflated = subSource(stream, 2, stream->size() - 2);
    std::array<std::uint32_t, 2> tag = {};
    Inflater().fill(*deflated, std::as_writable_bytes(std::span(tag)), job);
    if (isBigEndian)
        swapBytes(std::as_writable_bytes(std::span(tag)), 4);
    const auto parsed = [&](const std::function<SourcePtr()>& open) {
        Range all{0, tagBytes + tag[1]};
        return Parser(open, isBigEndian, job).array(all, name);
    };
    try {
        return parsed([stream, size = tagBytes + tag[1]] { return zlibSource(stream, size); });
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Input)
            throw;
        if (name.empty()) // A short one is read to its checksum before its name is.
            TensorEntry::guarded({}, [&](TensorEntry&) {
                parsed([&] { return inflateSource(deflated, std::min<std::int64_t>(tagBytes + tag[1], 256), {}); });
            });
        return Array::ofTensors([&]() -> std::vector<TensorEntry> { throw error; });
    }
}

/// The last variable has no name, and its bytes are a file of their own, with a short header and one struct.
ArrayPtr objectCellsIn(const Array& subsystem, const Job& job) {
    ArrayPtr cells;
    TensorEntry::guarded({}, [&](TensorEntry&) { // Then each object says that it cannot be read.
        const SourcePtr bytes =
            subsystem.tensor() ? StorageReader(subsystem.tensor()->storage(), job).uneditedSource() : nullptr;
        requireParts(bytes != nullptr);
        Range rest{8, bytes->size()};
        std::string unnamed;
        const ArrayPtr systems =
            Parser([bytes] { return SourcePtr(bytes); }, bytes->readText({2, 3}, job) == "M", job).array(rest, unnamed);
        if (const Array* wrapper = systems->field("MCOS"); wrapper && !wrapper->items.empty())
            cells = wrapper->items.front();
    });
    return cells;
}

} // namespace

Collection readVersion5(const Input& input) {
    const SourcePtr& source = input.source();
    const bool isBigEndian = input.head()[fileHeaderBytes - 1] == 'I';
    Parser parser([source] { return source; }, isBigEndian, input.job());
    Variables variables;
    for (Range rest{fileHeaderBytes, source->size()}; !rest.empty();) {
        limits::requireTensorCount(std::ssize(variables) + 1);
        source->requireWithin(rest.begin, tagBytes);
        const std::int64_t start = rest.begin;
        const auto [type, data] = parser.next(rest);
        source->requireWithin(data.begin, data.size());
        auto& [name, array] = variables.emplace_back();
        Range own{start, data.end};
        array = type == CompressedElement
                    ? compressedVariable(subSource(source, data.begin, data.size()), isBigEndian, name, input.job())
                    : parser.array(own, name);
        rest.begin = data.end;
    }
    ArrayPtr objectCells;
    if (variables.size() > 1 && variables.back().first.empty() && variables.back().second->tensor()) {
        objectCells = objectCellsIn(*variables.back().second, input.job());
        variables.pop_back();
    }
    for (auto& [name, array] : variables)
        name = name.empty() ? input.stem() : name;
    return listed(variables, objectCells, input.job());
}

} // namespace loupe::matlab
