#include "engine/formats/chunks/chunked_source.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"
#include "engine/reader/matlab/arrays.h"
#include "engine/reader/matlab/version5_elements.h"
#include "engine/reader/readers.h"

#include <matio.h>

#include <utility>

namespace loupe::reader {
namespace {

/// matio reports faults through one global function, and often goes on as if there were none.
std::string complaint;

void throwComplaint(bool failed = false) {
    if (const std::string cause = std::exchange(complaint, {}); failed || !cause.empty())
        fail("it is damaged: matio cannot read it{}{}", cause.empty() ? "" : ": ", printable(elided(cause, 200)));
}

/// The open file, with the descriptions of its variables.
struct OpenFile {
    explicit OpenFile(const Origin& file) {
        if (!file.isLocal())
            fail("matio reads only files on this machine");
        [[maybe_unused]] static const int prepared = Mat_LogInitFunc("", [](int level, char* message) {
            if (level <= MATIO_LOG_LEVEL_CRITICAL && complaint.empty())
                complaint = message;
        });
        handle.reset(Mat_Open(file.location().c_str(), MAT_ACC_RDONLY));
        throwComplaint(!handle);
    }

    std::unique_ptr<mat_t, decltype(&Mat_Close)> handle{nullptr, Mat_Close};
    std::vector<std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>> variables;
};

std::optional<DType> typeOfClass(const matvar_t& array) {
    switch (array.class_type) {
    case MAT_C_DOUBLE: return Scalar::Float64;
    case MAT_C_SINGLE: return Scalar::Float32;
    case MAT_C_INT8: return Scalar::Int8;
    case MAT_C_UINT8: return array.isLogical ? Scalar::Bool : Scalar::UInt8;
    case MAT_C_INT16: return Scalar::Int16;
    case MAT_C_UINT16: return Scalar::UInt16;
    case MAT_C_INT32: return Scalar::Int32;
    case MAT_C_UINT32: return Scalar::UInt32;
    case MAT_C_INT64: return Scalar::Int64;
    case MAT_C_UINT64: return Scalar::UInt64;
    default: return std::nullopt;
    }
}

/// The type that matio holds read values in.
DType typeOfData(const matvar_t& array) {
    switch (array.data_type) {
    case MAT_T_DOUBLE: return Scalar::Float64;
    case MAT_T_SINGLE: return Scalar::Float32;
    case MAT_T_INT8: return Scalar::Int8;
    case MAT_T_UINT8: return Scalar::UInt8;
    case MAT_T_INT16: return Scalar::Int16;
    case MAT_T_UTF16:
    case MAT_T_UINT16: return Scalar::UInt16;
    case MAT_T_INT32: return Scalar::Int32;
    case MAT_T_UTF32:
    case MAT_T_UINT32: return Scalar::UInt32;
    case MAT_T_INT64: return Scalar::Int64;
    case MAT_T_UINT64: return Scalar::UInt64;
    default: fail("its values are stored as the unknown type {}", static_cast<int>(array.data_type));
    }
}

double numberAt(const DType& type, const void* list, std::int64_t position) {
    return toDouble(decodeElement(type, static_cast<const std::byte*>(list) + position * type.size()));
}

/// Its elements in column-major order, with the halves of complex numbers side by side.
SourcePtr numbersOf(const std::shared_ptr<OpenFile>& open,
                    const std::shared_ptr<matlab::CompressedVariable>& compressed, matvar_t* array, std::int64_t count,
                    std::int64_t halfSize) {
    if (count > std::numeric_limits<int>::max())
        fail("it has more elements than a version 5 file can hold");
    const std::int64_t itemSize = halfSize * (array->isComplex ? 2 : 1);
    // To reach a slab, matio inflates all that comes before it. Few slabs keep the time linear.
    const std::int64_t slabBytes =
        array->compression == MAT_COMPRESSION_NONE ? 1 << 20 : std::max<std::int64_t>(32 << 20, count * itemSize / 8);
    const Shape slab = slabsOf({count}, itemSize, slabBytes);
    const auto read = [=](const Index& place, Bytes out, const Job& job) {
        const auto first = static_cast<int>(place[0] * slab[0]);
        const auto length = static_cast<int>(std::min(slab[0], count - first));
        if (compressed && first + length == count)
            compressed->verify(job);
        std::vector<std::byte> halves(array->isComplex ? length * itemSize : 0);
        mat_complex_split_t split = {halves.data(), halves.data() + halves.size() / 2};
        void* target = array->isComplex ? static_cast<void*>(&split) : out.data();
        throwComplaint(Mat_VarReadDataLinear(open->handle.get(), array, target, first, 1, length) != 0);
        for (std::int64_t at = 0; array->isComplex && at < length; ++at)
            for (const int half : {0, 1})
                std::memcpy(&out[(2 * at + half) * halfSize], &halves[(half * length + at) * halfSize], halfSize);
        return true;
    };
    return chunkedSource({{count}, slab, itemSize, read});
}

class Walk {
public:
    explicit Walk(const Input& input) : m_open(std::make_shared<OpenFile>(*input.origin())), m_job(input.job()) {
        const std::vector<matlab::Variable> variables = matlab::variablesIn(input);
        for (const matlab::Variable& known : variables) {
            // A file with objects or functions ends in their workspace, which is bytes without a name.
            if (known.name.empty() && known.isBytes && &known == &variables.back() && variables.size() > 1)
                break;
            matvar_t* variable = Mat_VarReadNextInfo(m_open->handle.get());
            m_open->variables.emplace_back(variable, Mat_VarFree);
            if (known.isObject && known.compressed && (!std::exchange(complaint, {}).empty() || !variable))
                fail(
                    "it holds the object {}, such as a string or a table, which matio cannot read past in a compressed "
                    "file; save it with -v7.3, or without that",
                    quote(known.name));
            throwComplaint(!variable);
            m_compressed = known.compressed;
            m_values = known.values;
            const std::string name = known.name.empty() ? input.stem() : known.name;
            if (variable->class_type == MAT_C_OPAQUE || known.name.empty() || (variable->name && *variable->name))
                visit(variable, name, 0);
            else
                m_file.add({.name = name, .unsupported = translated("matio cannot read past a name marked as UTF-8")});
        }
    }

    Collection takeFile() { return std::move(m_file); }

private:
    void visit(matvar_t* array, const std::string& name, int depth) {
        m_job.throwIfCancelled();
        limits::requireNesting(depth);
        if (!array)
            return m_file.add({.name = name, .unsupported = translated("matio cannot read it")});
        const Shape size = array->dims ? Shape(array->dims, array->dims + array->rank) : Shape{0, 0};
        const std::int64_t count = elementCount(size);
        const bool isContainer = array->class_type == MAT_C_CELL || array->class_type == MAT_C_STRUCT;
        if (isContainer &&
            (count == 0 || (array->class_type == MAT_C_STRUCT && Mat_VarGetNumberOfFields(array) == 0))) {
            m_file.addOtherValue(name, translated("<empty>"));
        } else if (isContainer && !array->data) {
            visit(nullptr, name, depth);
        } else if (array->class_type == MAT_C_CELL) {
            for (int number = 0; number < count; ++number)
                visit(Mat_VarGetCell(array, number), fmt::format("{}.{}", name, number), depth + 1);
        } else if (array->class_type == MAT_C_STRUCT) {
            const std::span fields(Mat_VarGetStructFieldnames(array), Mat_VarGetNumberOfFields(array));
            for (std::int64_t number = 0; number < count; ++number)
                for (std::size_t field = 0; field < fields.size(); ++field)
                    visit(Mat_VarGetStructFieldByIndex(array, field, number),
                          count == 1 ? fmt::format("{}.{}", name, fields[field])
                                     : fmt::format("{}.{}.{}", name, number, fields[field]),
                          depth + 1);
        } else if (const std::optional<DType> type = typeOfClass(*array)) {
            addNumbers(array, *type, size, name);
        } else {
            m_file.add(TensorEntry::guarded(name, [&](TensorEntry& entry) { entry = otherArray(array, size); }));
        }
    }

    void addNumbers(matvar_t* array, DType type, const Shape& size, const std::string& name) {
        const bool isInPlace = m_values && m_values->size() == checkedMultiply(elementCount(size), type.size());
        const auto storage = std::make_shared<Storage>(
            Buffer(isInPlace ? m_values : numbersOf(m_open, m_compressed, array, elementCount(size), type.size())));
        const auto add = [&](std::string_view suffix, DType part, std::int64_t offset) {
            const std::int64_t step = type.size() * (array->isComplex ? 2 : 1);
            TensorEntry entry = TensorEntry::plain(Tensor(part, Layout::columnMajor(size, step, offset), storage));
            entry.name = fmt::format("{}{}", name, suffix);
            m_file.add(std::move(entry));
        };
        if (!array->isComplex) {
            add("", type, 0);
        } else if (type.typeClass() == TypeClass::Float) {
            add("", type.size() == 4 ? Scalar::Complex64 : Scalar::Complex128, 0);
        } else { // No tensor type holds complex integers.
            add(".real", type, 0);
            add(".imag", type, storage->size() > 0 ? type.size() : 0);
        }
    }

    /// matio reads text and sparse matrices only whole.
    TensorEntry otherArray(matvar_t* array, const Shape& size) const {
        if (array->class_type == MAT_C_EMPTY)
            return TensorEntry::plain(Tensor::zeros(Scalar::Float64, {0, 0}));
        if (array->class_type != MAT_C_CHAR && array->class_type != MAT_C_SPARSE)
            fail("{}", matlab::whyNotRead(array->class_type == MAT_C_FUNCTION ? "function_handle" : "object"));
        if (array->class_type == MAT_C_CHAR) {
            limits::requireTextBytes(elementCount(size));
            if (elementCount(size) == 0)
                return TensorEntry::plain(matlab::stringsOf({}, size));
        }
        if (m_compressed)
            m_compressed->verify(m_job);
        const bool failed = Mat_VarReadDataAll(m_open->handle.get(), array) != 0;
        throwComplaint(failed || !array->data);
        return array->class_type == MAT_C_SPARSE ? sparseOf(*array, size)
                                                 : TensorEntry::plain(matlab::stringsOf(charactersOf(*array), size));
    }

    static std::u32string charactersOf(const matvar_t& array) {
        if (array.data_type == MAT_T_UTF8)
            return utf8ToUtf32({static_cast<const char*>(array.data), array.nbytes});
        const DType type = typeOfData(array);
        std::u32string characters(array.nbytes / type.size(), 0);
        for (std::int64_t at = 0; at < std::ssize(characters); ++at)
            characters[at] = static_cast<char32_t>(numberAt(type, array.data, at));
        return characters;
    }

    static TensorEntry sparseOf(const matvar_t& array, const Shape& size) {
        const auto& sparse = *static_cast<const mat_sparse_t*>(array.data);
        const auto* split = static_cast<const mat_complex_split_t*>(sparse.data);
        const DType type = array.isLogical ? Scalar::Bool : array.isComplex ? Scalar::Complex128 : Scalar::Float64;
        std::string values(sparse.ndata * type.size(), '\0');
        for (std::int64_t at = 0; at < sparse.ndata; ++at) {
            const auto number = [&](const void* list) { return numberAt(typeOfData(array), list, at); };
            if (array.isLogical)
                values[at] = static_cast<char>(number(sparse.data) != 0);
            else if (array.isComplex)
                store(&values[at * 16], std::complex(number(split->Re), number(split->Im)));
            else
                store(&values[at * 8], number(sparse.data));
        }
        const auto indices = [](const mat_uint32_t* list, std::int64_t count) {
            const std::string_view bytes(reinterpret_cast<const char*>(list), count * sizeof *list);
            return Tensor::over(memorySource(std::string(bytes)), Scalar::UInt32, {count});
        };
        return matlab::sparseMatrix(size, Tensor::over(memorySource(std::move(values)), type, {sparse.ndata}),
                                    indices(sparse.ir, sparse.nir), indices(sparse.jc, sparse.njc));
    }

    std::shared_ptr<OpenFile> m_open;
    std::shared_ptr<matlab::CompressedVariable> m_compressed; ///< The variable that is being visited, if it is.
    SourcePtr m_values;                                       ///< See matlab::Variable.
    const Job& m_job;
    Collection m_file;
};

} // namespace

Collection readMatlab5(const Input& input) {
    return Walk(input).takeFile();
}

} // namespace loupe::reader
