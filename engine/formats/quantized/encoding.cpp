#include "engine/formats/quantized/encoding.h"

#include "engine/platform/checked.h"
#include "engine/platform/text.h"
#include "engine/tensor/small_floats.h"
#include "engine/tensor/sources/computed_source.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace loupe::quantized {
namespace {

using Packing = Codes::Packing;

constexpr std::int64_t wordBits = 32;

void readFloats(const Tensor& tensor, std::int64_t first, std::span<float> out, const Job& job) {
    Scratch scratch;
    const Bytes elements = readRun(TensorReader(tensor, job), {first, first + std::ssize(out)}, scratch);
    toFloats(tensor.scalar(), elements.data(), std::ssize(out), out.data());
}

/// The zero points, scales and biases of a run of groups.
class GroupRun {
public:
    void read(const Encoding& encoding, Range groups, const Job& job) {
        if (std::exchange(m_groups, groups) == groups)
            return;
        m_values = m_room.take<float>(3 * groups.size());
        const auto fill = [&](int part, const std::optional<Tensor>& tensor, float otherwise, const auto& adjust) {
            const std::span<float> own = m_values.subspan(part * groups.size(), groups.size());
            if (!tensor)
                return void(std::ranges::fill(own, otherwise));
            readFloats(*tensor, groups.begin, own, job);
            for (float& value : own)
                value = adjust(value, otherwise);
        };
        fill(0, encoding.zeroPoints, encoding.zero, std::plus());
        fill(1, encoding.scales, encoding.factor, std::multiplies());
        fill(2, encoding.biases, encoding.offset, std::plus());
    }

    Affine from(std::int64_t group) const {
        const float* zeros = &m_values[group - m_groups.begin];
        return {zeros, zeros + m_groups.size(), zeros + 2 * m_groups.size()};
    }

private:
    Scratch m_room;
    std::span<float> m_values;
    Range m_groups;
};

class Decoder {
public:
    explicit Decoder(Encoding encoding) : m_encoding(std::move(encoding)), m_codes(m_encoding.codes) {
        const auto& [rows, columns] = std::tie(m_encoding.rows, m_encoding.columns);
        m_codes.stored = m_codes.packing == Packing::None ? m_codes.stored : rowMajorOf(m_codes.stored);
        m_rowBytes = m_codes.stored.bytes() / rows;
        const bool fits = m_codes.packing == Packing::None ? m_codes.stored.count() == checkedMultiply(rows, columns)
                          : m_codes.packing == Packing::AlongRows
                              ? m_codes.stored.bytes() % rows == 0 &&
                                    m_rowBytes >= divideRoundingUp(checkedMultiply(columns, m_codes.bits), 8)
                              : m_codes.stored.bytes() / 4 / columns >=
                                    divideRoundingUp(checkedMultiply(rows, m_codes.bits), wordBits);
        if (!fits || (m_codes.packing != Packing::None && !m_codes.stored.isPlain()))
            fail("its codes do not fit its shape");
        if (m_codes.levels && m_codes.levels->count() != std::int64_t{1} << m_codes.bits)
            fail("its table has {} values, for codes of {} bits", m_codes.levels->count(), m_codes.bits);
        countGroups();
    }

    void decode(std::int64_t first, std::span<float> out, const Job& job) const {
        const Shape whole = {m_encoding.rows, m_encoding.columns};
        for (const auto& [start, shape] : boxesOfRun(whole, {first, first + std::ssize(out)})) {
            const Range rows{start[0], start[0] + shape[0]};
            const Range columns{start[1], start[1] + shape[1]};
            const std::span<float> own = out.first(shape[0] * shape[1]);
            switch (m_codes.packing) {
            case Packing::None: readFloats(m_codes.stored, rows.begin * whole[1] + columns.begin, own, job); break;
            case Packing::AlongRows: unpackRows(rows, columns, own.data(), job); break;
            case Packing::DownColumns: unpackColumns(rows, columns, own.data(), job); break;
            }
            if (m_encoding.scales)
                scale(rows, columns, own.data(), job);
            out = out.subspan(own.size());
        }
    }

private:
    void countGroups() {
        const Encoding& own = m_encoding;
        if (!own.scales)
            return;
        if (own.groupRows <= 0 || own.groupColumns <= 0)
            fail("its groups have no size");
        const std::int64_t count = own.scales->count();
        m_rowGroups = divideRoundingUp(own.rows, own.groupRows);
        m_columnGroups = own.groupOfColumn ? count / m_rowGroups : divideRoundingUp(own.columns, own.groupColumns);
        m_rowGroups = own.groupOfRow ? count / m_columnGroups : m_rowGroups;
        const auto has = [](const std::optional<Tensor>& part, std::int64_t wanted) {
            return !part || (part->count() == wanted && part->type().typeClass() <= TypeClass::Float);
        };
        if (count == 0 || !has(own.scales, m_rowGroups * m_columnGroups) || !has(own.zeroPoints, count) ||
            !has(own.biases, count) || !has(own.groupOfRow, own.rows) || !has(own.groupOfColumn, own.columns))
            fail("its scales, of shape {}, or its other parts do not fit its groups", shapeText(own.scales->shape()));
    }

    const std::byte* readCodes(Range bytes, Scratch& scratch, const Job& job) const {
        const Bytes read = scratch.take(bytes.size());
        StorageReader(m_codes.stored.storage(), job).read(m_codes.stored.layout().offset + bytes.begin, read);
        return read.data();
    }

    // A box of several rows has all their columns, so the codes of any box follow each other.
    void unpackRows(Range rows, Range columns, float* out, const Job& job) const {
        const int bits = m_codes.bits;
        const Range octets{columns.begin / octet, divideRoundingUp(columns.end, octet)};
        Scratch forCodes;
        const std::byte* bytes = readCodes({rows.begin * m_rowBytes + octets.begin * bits,
                                            (rows.end - 1) * m_rowBytes + std::min(octets.end * bits, m_rowBytes)},
                                           forCodes, job);
        std::array<float, 256> table{};
        if (m_codes.levels)
            readFloats(*m_codes.levels, 0, std::span(table).first(m_codes.levels->count()), job);
        const bool isWhole = columns.begin % octet == 0 && columns.end % octet == 0;
        Scratch forRow;
        for (std::int64_t row = 0; row < rows.size(); ++row, out += columns.size()) {
            float* target = isWhole ? out : forRow.take<float>(octets.size() * octet).data();
            unpackOctets(bytes + row * m_rowBytes, octets.size(), bits, m_codes.order,
                         m_codes.levels ? table.data() : nullptr, target);
            if (!isWhole)
                std::copy_n(target + columns.begin % octet, columns.size(), out);
        }
    }

    void unpackColumns(Range rows, Range columns, float* out, const Job& job) const {
        const int bits = m_codes.bits;
        const std::int64_t width = m_encoding.columns;
        const Range wordRows{rows.begin * bits / wordBits, divideRoundingUp(rows.end * bits, wordBits)};
        Scratch scratch;
        const auto* words = reinterpret_cast<const std::uint32_t*>(
            readCodes({4 * (wordRows.begin * width + columns.begin), 4 * ((wordRows.end - 1) * width + columns.end)},
                      scratch, job));
        for (std::int64_t row = rows.begin; row < rows.end; ++row, out += columns.size()) {
            const std::uint32_t* low = words + (row * bits / wordBits - wordRows.begin) * width;
            const auto shift = static_cast<int>(row * bits % wordBits);
            unpackAcross(low, shift + bits > wordBits ? low + width : low, shift, bits, columns.size(), out);
        }
    }

    static std::vector<std::int64_t> groupsOf(const Tensor& index, Range members, std::int64_t groups, const Job& job) {
        std::vector<float> read(members.size());
        readFloats(index, members.begin, read, job);
        const auto isOutside = [&](float group) {
            return std::isnan(group) || group < 0 || group >= static_cast<float>(groups);
        };
        if (std::ranges::any_of(read, isOutside))
            fail("its index of groups names one outside the {} that it has", groups);
        return {read.begin(), read.end()};
    }

    void scale(Range rows, Range columns, float* values, const Job& job) const {
        const Encoding& own = m_encoding;
        const std::vector<std::int64_t> ofRows =
            own.groupOfRow ? groupsOf(*own.groupOfRow, rows, m_rowGroups, job) : std::vector<std::int64_t>();
        const std::vector<std::int64_t> ofColumns = own.groupOfColumn
                                                        ? groupsOf(*own.groupOfColumn, columns, m_columnGroups, job)
                                                        : std::vector<std::int64_t>();
        const Range across = own.groupOfColumn ? Range{0, m_columnGroups}
                                               : Range{columns.begin / own.groupColumns,
                                                       divideRoundingUp(columns.end, own.groupColumns)};
        const auto groupsIn = [&](std::int64_t firstRow, std::int64_t lastRow) {
            return Range{firstRow * m_columnGroups + across.begin, lastRow * m_columnGroups + across.end};
        };
        GroupRun groups;
        if (ofRows.empty())
            groups.read(own, groupsIn(rows.begin / own.groupRows, (rows.end - 1) / own.groupRows), job);
        for (std::int64_t row = rows.begin; row < rows.end; ++row, values += columns.size()) {
            const std::int64_t down = ofRows.empty() ? row / own.groupRows : ofRows[row - rows.begin];
            if (!ofRows.empty())
                groups.read(own, groupsIn(down, down), job);
            const Affine affine = groups.from(groupsIn(down, down).begin);
            if (ofColumns.empty())
                applyToGroups(affine, own.groupColumns, columns.begin % own.groupColumns, columns.size(), values);
            for (std::size_t at = 0; const std::int64_t group : ofColumns) {
                values[at] = (values[at] - affine.zeros[group]) * affine.scales[group] + affine.biases[group];
                ++at;
            }
        }
    }

    Encoding m_encoding;
    Codes m_codes;
    std::int64_t m_rowBytes = 0;
    std::int64_t m_rowGroups = 0;
    std::int64_t m_columnGroups = 0;
};

Tensor transposedIf(bool wanted, const Tensor& tensor) {
    if (!wanted || tensor.rank() < 2)
        return tensor;
    Axes axes(tensor.rank());
    std::iota(axes.begin(), axes.end(), 0);
    std::swap(axes[axes.size() - 2], axes.back());
    return tensor.viewAs(tensor.layout().permuted(axes));
}

/// One to a byte, for the user to look at.
Tensor codesOf(const Encoding& encoding, const Shape& shape) {
    Codes codes = encoding.codes;
    if (codes.packing == Packing::None)
        return codes.stored;
    codes.levels.reset();
    const Tensor numbers = unpacked(codes, encoding.rows, encoding.columns);
    return computedTensor(Scalar::UInt8, shape, [numbers](std::int64_t first, Bytes out, const Job& job) {
        Scratch scratch;
        const std::span<float> read = scratch.take<float>(std::ssize(out));
        readFloats(numbers, first, read, job);
        std::ranges::transform(read, out.begin(), [](float code) { return std::byte(static_cast<int>(code)); });
    });
}

} // namespace

Tensor decode(const Encoding& encoding, Shape shape) {
    if (encoding.rows <= 0 || encoding.columns <= 0 ||
        checkedMultiply(encoding.rows, encoding.columns) != elementCount(shape))
        fail("its codes do not fit its shape");
    if (encoding.codes.packing != Packing::None && (encoding.codes.bits < 1 || encoding.codes.bits > 8))
        fail("its codes would have {} bits", encoding.codes.bits);
    const auto decoder = std::make_shared<const Decoder>(encoding);
    return computedTensor(Scalar::Float32, std::move(shape), [decoder](std::int64_t first, Bytes out, const Job& job) {
        decoder->decode(first, {reinterpret_cast<float*>(out.data()), out.size() / sizeof(float)}, job);
    });
}

Tensor unpacked(const Codes& codes, std::int64_t rows, std::int64_t columns) {
    return decode({rows, columns, codes}, {rows, columns});
}

const Tensor& e2m1Levels() {
    static const Tensor levels = [] {
        std::string bytes(16 * sizeof(float), '\0');
        for (std::uint8_t code = 0; code < 16; ++code)
            store(&bytes[code * sizeof(float)], float4ToFloat(code));
        return Tensor::over(memorySource(std::move(bytes)), Scalar::Float32, {16});
    }();
    return levels;
}

TensorEntry entryOf(const Encoding& encoding, const Shape& shape, Labels labels) {
    const Tensor values = transposedIf(labels.isTransposed, decode(encoding, shape));
    TensorEntry entry{.dtype = std::move(labels.dtype), .shape = values.shape(), .values = values};
    entry.scheme = std::move(labels.scheme);
    // The blocks that Compare shows are runs of a group, in whichever direction that is the longer.
    const bool runsDown = encoding.groupColumns == 1 && encoding.groupRows > 1 && shape.size() == 2;
    const int axis = values.rank() - (runsDown != labels.isTransposed ? 2 : 1);
    if (axis >= 0) {
        entry.blockLength = std::min(runsDown ? encoding.groupRows : encoding.groupColumns, values.shape()[axis]);
        entry.blocksRunDown = axis < values.rank() - 1;
    }
    entry.parts.push_back({"codes", transposedIf(labels.isTransposed, codesOf(encoding, shape))});
    for (const auto& [name, part] : {std::pair("scales", &encoding.scales),
                                     {"zero points", &encoding.zeroPoints},
                                     {"biases", &encoding.biases},
                                     {"groups", encoding.groupOfRow ? &encoding.groupOfRow : &encoding.groupOfColumn},
                                     {"levels", &encoding.codes.levels}})
        if (const std::optional<Tensor>& tensor = *part)
            entry.parts.push_back({name, transposedIf(labels.isTransposed, *tensor)});
    return entry;
}

} // namespace loupe::quantized
