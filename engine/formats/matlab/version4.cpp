#include "engine/formats/matlab/arrays.h"
#include "engine/formats/matlab/numbers.h"
#include "engine/formats/matlab/versions.h"
#include "engine/formats/sparse.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"
#include "engine/tensor/byte_order.h"
#include "engine/tensor/sources/computed_source.h"

#include <array>
#include <cmath>
#include <utility>

namespace loupe::matlab {
namespace {

constexpr std::int64_t matrixHeaderBytes = 20;

struct Matrix {
    enum class Kind : std::uint8_t { Numbers, Text, Sparse };

    /// Empty unless it starts as one does: with the digits of its byte order, type and kind, its size, and its name.
    static std::optional<Matrix> at(std::string_view head) {
        constexpr std::array types = {Scalar::Float64, Scalar::Float32, Scalar::Int32,
                                      Scalar::Int16,   Scalar::UInt16,  Scalar::UInt8};
        if (std::ssize(head) <= matrixHeaderBytes)
            return std::nullopt;
        const bool isBig = load<std::uint32_t>(head.data()) > 9999;
        std::array<std::uint32_t, 5> words = {};
        std::memcpy(words.data(), head.data(), matrixHeaderBytes);
        if (isBig)
            swapBytes(std::as_writable_bytes(std::span(words)), 4);
        const auto [code, rows, columns, isComplex, nameBytes] = words;
        const std::string_view name = head.substr(matrixHeaderBytes, nameBytes);
        if (code / 100 != (isBig ? 10 : 0) || code / 10 % 10 >= types.size() || code % 10 > 2 || isComplex > 1 ||
            nameBytes < 2 || name.find('\0') != nameBytes - 1 ||
            !std::all_of(name.begin(), name.end() - 1, [](char c) { return c >= ' ' && c <= '~'; }))
            return std::nullopt;
        return Matrix{static_cast<Kind>(code % 10),
                      DType(types.at(code / 10 % 10)).bigEndian(isBig),
                      {rows, columns},
                      isComplex == 1,
                      std::string(name.substr(0, nameBytes - 1))};
    }

    Kind kind;
    DType type;
    Shape size;
    bool isComplex;
    std::string name;
};

/// Text and indices are stored as numbers of any type.
std::int64_t naturalOf(const Element& element) {
    const double number = toDouble(element);
    if (std::isnan(number) || number < 0 || number > 0x1p53)
        fail("it is damaged: it has {} for a character or an index", number);
    return static_cast<std::int64_t>(number);
}

/// A row for each element, with its row and its column from 1, and its value. The last has the size.
TensorEntry sparseFrom(const Tensor& list, const Shape& size, const Job& job) {
    if (size[0] < 1 || size[1] < 3 || size[1] > 4)
        fail("its sparse indices do not fit its shape");
    const std::int64_t count = size[0] - 1;
    const auto part = [&](std::int64_t first, std::int64_t length) {
        return list.viewAs(list.layout().sliced(0, first, length));
    };
    const Tensor places = list.viewAs(Layout::rowMajor({size[1], size[0]}, list.type().size()).sliced(0, 0, 2));
    Shape shape;
    std::ranges::transform(TensorReader(places, job).elements(places.layout().selected(1, count)),
                           std::back_inserter(shape), naturalOf);
    const Tensor indices =
        computedTensor(Scalar::Int64, {2, count}, [=](std::int64_t first, Bytes out, const Job& reading) {
            const Tensor used = places.viewAs(places.layout().sliced(1, 0, count));
            std::byte* to = out.data();
            for (const Box& box : boxesOfRun(used.shape(), {first, first + std::ssize(out) / 8}))
                for (const Element& place :
                     TensorReader(used, reading)
                         .elements(
                             used.layout().sliced(0, box.start[0], box.shape[0]).sliced(1, box.start[1], box.shape[1])))
                    store(std::exchange(to, to + 8), naturalOf(place) - 1);
        });
    const std::vector<TensorEntry> numbers =
        numbersOf(Scalar::Float64, {count}, part(2 * size[0], count),
                  size[1] == 4 ? std::optional(part(3 * size[0], count)) : std::nullopt);
    const SparseParts parts{SparseParts::Kind::Coordinates, false, shape, *numbers.front().inStorage(), indices};
    return {.dtype = numbers.front().dtype,
            .shape = shape,
            .values = densified(parts),
            .bytes = list.bytes(),
            .parts = parts.named()};
}

std::vector<TensorEntry> tensorsOfMatrix(const Matrix& matrix, const Tensor& real,
                                         const std::optional<Tensor>& imaginary, const Job& job) {
    if (matrix.kind == Matrix::Kind::Numbers)
        return numbersOf(matrix.type.scalar(), matrix.size, real, imaginary);
    if (matrix.kind == Matrix::Kind::Sparse)
        return {sparseFrom(real, matrix.size, job)};
    limits::requireTextBytes(checkedMultiply(real.count(), sizeof(Element)));
    std::u32string characters;
    for (const Element& code : TensorReader(real, job).elements(real.layout()))
        characters += static_cast<char32_t>(naturalOf(code));
    return {TensorEntry::plain(stringsOf(characters, matrix.size))};
}

} // namespace

bool isVersion4(const Input& input) {
    return Matrix::at(input.head()).has_value();
}

Collection readVersion4(const Input& input) {
    const SourcePtr& source = input.source();
    Variables variables;
    std::int64_t at = 0;
    while (const std::optional<Matrix> matrix =
               Matrix::at(source->readText({at, std::min(at + 512, source->size())}, input.job()))) {
        limits::requireTensorCount(std::ssize(variables) + 1);
        at += matrixHeaderBytes + std::ssize(matrix->name) + 1;
        const auto nextList = [&] {
            const std::int64_t count = elementCount(matrix->size);
            const SourcePtr bytes = subSource(source, at, checkedMultiply(count, matrix->type.size()));
            at += bytes->size();
            return Tensor::over(bytes, matrix->type, {count});
        };
        const Tensor real = nextList();
        const std::optional<Tensor> imaginary =
            matrix->isComplex && matrix->kind != Matrix::Kind::Sparse ? std::optional(nextList()) : std::nullopt;
        variables.emplace_back(
            matrix->name, Array::ofTensors([&] { return tensorsOfMatrix(*matrix, real, imaginary, input.job()); }));
    }
    Collection file = listed(variables, nullptr, input.job());
    if (at < source->size()) // Even a few may be the start of a matrix that was cut off.
        file.caveats.push_back({phrase("its last {} bytes were not read: {}", grouped(source->size() - at),
                                       translated("they are no matrix")),
                                true});
    return file;
}

} // namespace loupe::matlab
