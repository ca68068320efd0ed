#include "engine/workspace/conversion.h"

#include "engine/analysis/cast.h"
#include "engine/formats/raw_bytes.h"
#include "engine/formats/selection.h"
#include "engine/formats/tensor_file.h"
#include "engine/formats/writers/writers.h"
#include "engine/platform/file.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/tensor/slice_text.h"

#include <map>

namespace loupe {
namespace {

/// Things to say of tensors, each said once of all that it concerns.
class Remarks {
public:
    void add(const std::string& remark, std::string_view name) {
        const auto [place, isNew] = m_places.try_emplace(remark, m_remarks.size());
        if (isNew)
            m_remarks.push_back({remark, quote(name)});
        ++m_remarks[place->second].count;
    }

    std::vector<std::string> texts() const {
        std::vector<std::string> texts;
        texts.reserve(m_remarks.size());
        for (const auto& [text, first, count] : m_remarks)
            texts.push_back(count == 1 ? fmt::format("{}: {}", first, text)
                                       : phrase("{} and {} more: {}", first, grouped(count - 1), text));
        return texts;
    }

private:
    struct Remark {
        std::string text;
        std::string first;
        std::int64_t count = 0;
    };

    std::vector<Remark> m_remarks;
    std::map<std::string, std::size_t> m_places;
};

/// Decides what becomes of each tensor. It reads no values.
class Plan {
public:
    Plan(const TensorFile& from, const Conversion& conversion, const std::filesystem::path& to)
        : m_format(writtenFormatOf(to)), m_extension(extensionOf(to)), m_slice(conversion.slice),
          m_entries(selectTensors(from, conversion.patterns)) {
        if (!conversion.dtype.empty())
            chooseCast(conversion.dtype);
        for (const TensorEntry* entry : m_entries) {
            if (!entry->values)
                continue;
            m_hasFloats = m_hasFloats || isInexact(entry->values->scalar());
            ++m_users[entry->values->storage().get()];
        }
        for (const TensorEntry* entry : m_entries) {
            try {
                add(*entry);
            } catch (const Error& error) {
                throw error.in(quote(entry->name));
            }
        }
        if (m_tensors.empty() && !m_entries.empty())
            fail("{}", m_remarks.texts().front());
        noteTies();
    }

    WrittenFormat format() const { return m_format; }
    const std::vector<NamedTensor>& tensors() const { return m_tensors; }

    /// Of a table that is written alone, with all its columns.
    std::vector<std::string> columnNames() const {
        if (m_format != WrittenFormat::Csv || m_entries.size() != 1 || m_entries[0]->columnNames.empty())
            return {};
        const std::optional<Tensor>& whole = m_entries[0]->values;
        const Layout part = whole ? slicedBy(whole->layout(), m_slice) : Layout();
        const bool keepsColumns = part.rank() > 0 && part.shape.back() == std::ssize(m_entries[0]->columnNames) &&
                                  whole && part.strides.back() == whole->layout().strides.back();
        return keepsColumns || m_entries[0]->columnNames.size() == 1 ? m_entries[0]->columnNames
                                                                     : std::vector<std::string>();
    }

    /// Those about overflow are complete only once the tensors have been read.
    std::vector<std::string> remarks() const {
        Remarks all = m_remarks;
        for (const auto& [name, count] : m_overflows)
            if (*count > 0 && m_cast)
                all.add(isInexact(*m_cast)
                            ? phrase("values that {} cannot hold became infinite or NaN", nameOf(*m_cast))
                            : phrase("values that {} cannot hold became its nearest end, and NaN became 0",
                                     nameOf(*m_cast)),
                        name);
        for (const TensorEntry* entry : m_entries)
            if (!entry->columnNames.empty() && columnNames().empty())
                all.add(translated("the names of its columns are not kept"), entry->name);
        return all.texts();
    }

private:
    void chooseCast(const std::string& name) {
        const std::optional<DType> type = DType::named(name);
        if (!type || std::ranges::count(castTypeNames(), name) == 0)
            fail("{} is not a type; use a name such as float32, bfloat16 or int64", quote(name));
        if (!canWrite(m_format, type->scalar()))
            fail("a {} file cannot hold {}; use another format or type", m_extension, name);
        m_cast = type->scalar();
    }

    void add(const TensorEntry& entry) {
        if (!entry.values)
            return m_remarks.add(phrase("left out, because {}", entry.unsupported), entry.name);
        const Tensor sliced = entry.values->viewAs(slicedBy(entry.values->layout(), m_slice));
        const std::optional<Scalar> type = typeFor(entry, sliced.scalar());
        if (!type)
            return m_remarks.add(phrase("left out, because a {} file cannot hold {}", m_extension, entry.dtype),
                                 entry.name);
        if (m_format == WrittenFormat::Csv && m_entries.size() == 1 && sliced.rank() > 2)
            m_remarks.add(
                phrase("a table has two axes, so all but the last of {} run down its rows", shapeText(sliced.shape())),
                entry.name);
        m_origins.push_back(sliced.storage().get());
        m_tensors.push_back({entry.name, asType(sliced, *type, entry.name)});
    }

    std::optional<Scalar> typeFor(const TensorEntry& entry, Scalar own) {
        if (m_cast && classOf(own) != TypeClass::Text) {
            // As a module's half() does, a cast of floats leaves masks and counters alone.
            const bool isSpared = (isInexact(*m_cast) && m_hasFloats && !isInexact(own)) ||
                                  (classOf(own) == TypeClass::Complex && classOf(*m_cast) != TypeClass::Complex);
            if (!isSpared)
                return m_cast;
            m_remarks.add(phrase("kept as {}, not cast to {}", entry.dtype, nameOf(*m_cast)), entry.name);
        }
        const Scalar wider = own == Scalar::Ticks               ? Scalar::Int64
                             : classOf(own) == TypeClass::Float ? Scalar::Float32
                             : own == Scalar::Complex32         ? Scalar::Complex64
                                                                : own;
        const Scalar type = canWrite(m_format, own) ? own : wider;
        if (!canWrite(m_format, type))
            return std::nullopt;
        if (classOf(type) != TypeClass::Text && entry.dtype != nameOf(type))
            m_remarks.add(phrase("{} is written as {}", entry.dtype, nameOf(type)), entry.name);
        else if (!entry.isPlain())
            m_remarks.add(translated("sparse, and written with all its zeros"), entry.name);
        return type;
    }

    /// Views that are to stay tied become views of one cast storage.
    Tensor asType(const Tensor& tensor, Scalar type, const std::string& name) {
        const bool staysTied = m_format == WrittenFormat::Pytorch && m_users[tensor.storage().get()] > 1 &&
                               !tensor.isConjugated() && !tensor.isNegated() && liesInWholeElements(tensor);
        if (tensor.scalar() == type && !(staysTied && tensor.type().byteSwapped()))
            return tensor;
        const Overflows& overflows =
            m_overflows.emplace_back(name, std::make_shared<std::atomic<std::int64_t>>()).second;
        if (!staysTied)
            return castLazily(tensor, type, overflows);
        const std::int64_t size = tensor.type().size();
        const std::pair key(tensor.storage().get(), tensor.scalar());
        if (!m_castStorages.contains(key))
            m_castStorages.emplace(
                key,
                castLazily(tensor.viewAs(Layout::rowMajor({tensor.storage()->size() / size}, size)), type, overflows));
        Layout layout = tensor.layout();
        layout.offset = layout.offset / size * sizeOf(type);
        for (std::int64_t& stride : layout.strides)
            stride = stride / size * sizeOf(type);
        return m_castStorages.at(key).viewAs(layout);
    }

    void noteTies() {
        std::map<std::pair<const Storage*, Scalar>, std::int64_t> together;
        std::map<const Storage*, std::int64_t> before;
        const auto keyOf = [](const Tensor& tensor) { return std::pair(tensor.storage().get(), tensor.scalar()); };
        const auto canShare = [&](const Tensor& tensor) {
            return m_format == WrittenFormat::Pytorch && tensor.isPlain() && liesInWholeElements(tensor);
        };
        for (std::size_t at = 0; at < m_tensors.size(); ++at) {
            ++before[m_origins[at]];
            together[keyOf(m_tensors[at].tensor)] += canShare(m_tensors[at].tensor);
        }
        for (std::size_t at = 0; at < m_tensors.size(); ++at)
            if (before[m_origins[at]] > std::max<std::int64_t>(together[keyOf(m_tensors[at].tensor)], 1))
                m_remarks.add(
                    m_format == WrittenFormat::Pytorch
                        ? translated("PyTorch cannot record how they share a storage, so not all ties are kept")
                        : phrase("they share a storage, which only .pt can record, not {}; each is "
                                 "written on its own",
                                 m_extension),
                    m_tensors[at].name);
    }

    WrittenFormat m_format;
    std::string m_extension;
    std::string m_slice;
    std::vector<const TensorEntry*> m_entries;
    std::optional<Scalar> m_cast;
    bool m_hasFloats = false;
    std::map<const Storage*, int> m_users;
    std::map<std::pair<const Storage*, Scalar>, Tensor> m_castStorages;
    std::vector<NamedTensor> m_tensors;
    std::vector<const Storage*> m_origins; ///< For each of those, its storage in the source.
    std::vector<std::pair<std::string, Overflows>> m_overflows;
    Remarks m_remarks;
};

/// What a file has beside its tensors. Only safetensors has room for any of it, and only for its own kind.
std::vector<std::string> lossesOf(const TensorFile& from, bool keepsMetadata) {
    std::vector<std::string> remarks;
    const auto note = [&](const std::vector<Property>& list, std::string_view what) {
        if (!list.empty())
            remarks.push_back(fmt::format("{}: {}{}", what, quote(list.front().name),
                                          list.size() > 1 ? phrase(" and {} more", list.size() - 1) : ""));
    };
    const bool onlyDescribesTheFile = from.format == "text" || from.format == "pytorch" || from.format == "matlab";
    if (!keepsMetadata && !onlyDescribesTheFile)
        note(from.metadata, translated("the metadata is not kept"));
    if (keepsMetadata && from.omittedProperties > 0)
        remarks.push_back(phrase("the last {} entries of the metadata are not kept", from.omittedProperties));
    note(from.otherValues, translated("values that are not tensors are not kept"));
    if (from.model)
        remarks.emplace_back(translated("the graph of the model is not kept"));
    return remarks;
}

} // namespace

std::vector<std::string_view> castTypeNames() {
    return rawTypeNames();
}

Converted convert(const TensorFile& from, const Conversion& conversion, const std::filesystem::path& to,
                  const Job& job) {
    writtenFormatOf(to); // Its error names the target, and those of the plan name the source.
    const Plan plan = [&] {
        try {
            return Plan(from, conversion, to);
        } catch (const Error& error) {
            throw from.path.empty() ? error : error.in(printable(toUtf8(from.path)));
        }
    }();
    const bool keepsMetadata = from.format == "safetensors" && plan.format() == WrittenFormat::Safetensors;
    const std::vector<std::string> losses = lossesOf(from, keepsMetadata);
    const bool isWhole = plan.tensors().size() == from.tensors.size() && conversion.slice.empty() &&
                         conversion.dtype.empty() && losses.empty() && plan.remarks().empty() && from.files.size() == 1;
    for (const auto& file : from.files)
        if (std::error_code absent; !isWhole && equivalent(file->path(), to, absent))
            fail("{}: it would take the place of the original without holding all of it; choose another name",
                 printable(toUtf8(to)));

    writeTensors(to, plan.format(), plan.tensors(), job,
                 {.metadata = keepsMetadata ? from.wholeMetadata() : std::vector<Property>(),
                  .columnNames = plan.columnNames(),
                  .beforeCommit = [&] { from.requireUnchanged(); }});
    std::vector<std::string> remarks = plan.remarks();
    remarks.insert(remarks.end(), losses.begin(), losses.end());
    return {std::ssize(plan.tensors()), remarks};
}

} // namespace loupe
