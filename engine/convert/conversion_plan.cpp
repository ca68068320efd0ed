#include "engine/convert/conversion_plan.h"

#include "engine/collection/selection.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/tensor/slice_text.h"

#include <utility>

namespace loupe {

ConversionPlan::ConversionPlan(const Collection& from, const Conversion& conversion, const std::filesystem::path& to,
                               const CheckpointRewrite* rewrite, const Job& job)
    : m_format(writtenFormatOf(to)), m_extension(extensionOf(to)), m_slice(conversion.slice),
      m_entries(selectTensors(from, conversion.patterns)) {
    if (!conversion.dtype.empty())
        chooseCast(conversion.dtype);
    m_hasFloats = std::ranges::any_of(
        m_entries, [](const TensorEntry* entry) { return entry->values && isInexact(entry->values->scalar()); });
    for (const TensorEntry* entry : m_entries) {
        try {
            if (!rewrite || rewrite->replaces(entry->name))
                add(*entry);
            else if (m_cast && entry->dtype != nameOf(*m_cast))
                note(phrase("kept as it is stored, not cast to {}", nameOf(*m_cast)), entry->name);
        } catch (const Error& error) {
            throw error.in(quote(entry->name));
        }
    }
    if (m_tensors.empty() && !m_entries.empty() && !rewrite)
        fail("{}", remarks().front());
    noteTies();
    if (m_format == WrittenFormat::Pytorch) // First, so that a cast counts no value that is left out.
        packStorages(m_tensors, job);
    castAll();
}

std::set<std::string> ConversionPlan::requiringGrad() const {
    std::set<std::string> names;
    for (const TensorEntry* entry : m_entries)
        if (entry->requiresGrad)
            names.insert(entry->name);
    return names;
}

std::vector<std::string> ConversionPlan::columnNames() const {
    if (m_format != WrittenFormat::Csv || m_entries.size() != 1 || m_entries[0]->columnNames.empty())
        return {};
    const std::optional<Tensor>& whole = m_entries[0]->values;
    const Layout part = whole ? slicedBy(whole->layout(), m_slice) : Layout();
    const bool keepsColumns = part.rank() > 0 && part.shape.back() == std::ssize(m_entries[0]->columnNames) && whole &&
                              part.strides.back() == whole->layout().strides.back();
    return keepsColumns || m_entries[0]->columnNames.size() == 1 ? m_entries[0]->columnNames
                                                                 : std::vector<std::string>();
}

std::vector<std::string> ConversionPlan::remarks() const {
    std::vector<Remark> all = m_remarks;
    std::int64_t zeroed = 0;
    for (const auto& each : m_losses)
        zeroed += each.second->zeroed;
    for (const auto& [name, losses] : m_losses) {
        if (losses->overflowed > 0 && m_cast)
            all.push_back(
                {isInexact(*m_cast)
                     ? phrase("values that {} cannot hold became infinite or NaN", nameOf(*m_cast))
                     : phrase("values that {} cannot hold became its nearest end, and NaN became 0", nameOf(*m_cast)),
                 name});
        if (losses->zeroed > 0 && m_cast)
            all.push_back(
                {phrase("values too small for {} became zero, {} in all", nameOf(*m_cast), grouped(zeroed)), name});
    }
    for (const TensorEntry* entry : m_entries)
        if (!entry->columnNames.empty() && columnNames().empty())
            all.push_back({translated("the names of its columns are not kept"), entry->name});

    // Each is said once, of all the tensors that it concerns.
    std::map<std::string_view, std::int64_t> counts;
    for (const Remark& remark : all)
        ++counts[remark.text];
    std::vector<std::string> texts;
    for (const auto& [text, tensor] : all)
        if (const std::int64_t count = std::exchange(counts[text], 0); count > 0)
            texts.push_back(count == 1 ? fmt::format("{}: {}", quote(tensor), text)
                                       : phrase("{} and {} more: {}", quote(tensor), grouped(count - 1), text));
    return texts;
}

void ConversionPlan::chooseCast(const std::string& name) {
    const std::optional<DType> type = DType::named(name);
    if (!type || std::ranges::count(castTypeNames(), name) == 0)
        fail("{} is not a type; use a name such as float32, bfloat16 or int64", quote(name));
    if (!canWrite(m_format, type->scalar()))
        fail("a {} file cannot hold {}; use another format or type", m_extension, name);
    m_cast = type->scalar();
}

void ConversionPlan::add(const TensorEntry& entry) {
    if (!entry.values)
        return note(phrase("left out, because {}", entry.unsupported), entry.name);
    const Tensor sliced = entry.values->viewAs(slicedBy(entry.values->layout(), m_slice));
    const std::optional<Scalar> type = typeFor(entry, sliced.scalar());
    if (!type)
        return note(phrase("left out, because a {} file cannot hold {}", m_extension, entry.dtype), entry.name);
    if (m_format == WrittenFormat::Csv && m_entries.size() == 1 && sliced.rank() > 2)
        note(phrase("a table has two axes, so all but the last of {} run down its rows", shapeText(sliced.shape())),
             entry.name);
    if (entry.requiresGrad && (m_format != WrittenFormat::Pytorch || !isInexact(*type)))
        note(translated("requires_grad is not kept"), entry.name);
    m_tensors.push_back({entry.name, sliced});
    m_types.push_back(*type);
}

std::optional<Scalar> ConversionPlan::typeFor(const TensorEntry& entry, Scalar own) {
    if (m_cast && classOf(own) != TypeClass::Text) {
        // As a module's half() does, a cast of floats leaves masks and counters alone.
        const bool isSpared = (isInexact(*m_cast) && m_hasFloats && !isInexact(own)) ||
                              (classOf(own) == TypeClass::Complex && classOf(*m_cast) != TypeClass::Complex);
        if (!isSpared)
            return m_cast;
        note(phrase("kept as {}, not cast to {}", entry.dtype, nameOf(*m_cast)), entry.name);
    }
    const Scalar wider = own == Scalar::Ticks               ? Scalar::Int64
                         : classOf(own) == TypeClass::Float ? Scalar::Float32
                         : own == Scalar::Complex32         ? Scalar::Complex64
                                                            : own;
    const Scalar type = canWrite(m_format, own) ? own : wider;
    if (!canWrite(m_format, type))
        return std::nullopt;
    if (classOf(type) != TypeClass::Text && entry.dtype != nameOf(type))
        note(phrase("{} is written as {}", entry.dtype, nameOf(type)), entry.name);
    else if (!entry.isPlain())
        note(translated("sparse, and written with all its zeros"), entry.name);
    return type;
}

void ConversionPlan::noteTies() {
    const auto staysWith = [&](const Tensor& a, const Tensor& b) {
        return m_format == WrittenFormat::Pytorch && canShareInPytorch(a) && canShareInPytorch(b) &&
               a.scalar() == b.scalar();
    };
    std::map<const Storage*, const Tensor*> firstViews;
    std::set<const Storage*> parted;
    for (const auto& [name, tensor] : m_tensors)
        if (const auto [first, isNew] = firstViews.try_emplace(tensor.storage().get(), &tensor);
            !isNew && !staysWith(*first->second, tensor))
            parted.insert(first->first);
    for (const auto& [name, tensor] : m_tensors)
        if (parted.contains(tensor.storage().get()))
            note(m_format == WrittenFormat::Pytorch
                     ? translated("PyTorch cannot record how they share a storage, so not all ties are kept")
                     : phrase("they share a storage, which only .pt can record, not {}; each is written on its own",
                              m_extension),
                 name);
}

/// Views that are to stay tied become views of one cast storage.
void ConversionPlan::castAll() {
    using Key = std::pair<std::shared_ptr<Storage>, Scalar>;
    std::map<Key, int> users;
    for (const NamedTensor& each : m_tensors)
        users[{each.tensor.storage(), each.tensor.scalar()}] +=
            m_format == WrittenFormat::Pytorch && canShareInPytorch(each.tensor);
    std::map<Key, Tensor> castStorages;
    for (std::size_t number = 0; number < m_tensors.size(); ++number) {
        Tensor& tensor = m_tensors[number].tensor;
        const Scalar type = m_types[number];
        const Key key(tensor.storage(), tensor.scalar());
        const bool staysTied = users[key] > 1 && canShareInPytorch(tensor);
        if (tensor.scalar() == type && !(staysTied && tensor.type().byteSwapped()))
            continue;
        const auto losses = m_losses.emplace_back(m_tensors[number].name, std::make_shared<CastLosses>()).second;
        if (!staysTied) {
            tensor = castLazily(tensor, type, losses);
            continue;
        }
        const std::int64_t size = tensor.type().size();
        if (!castStorages.contains(key))
            castStorages.emplace(
                key,
                castLazily(tensor.viewAs(Layout::rowMajor({tensor.storage()->size() / size}, size)), type, losses));
        Layout layout = tensor.layout();
        layout.offset = layout.offset / size * sizeOf(type);
        for (std::int64_t& stride : layout.strides)
            stride = stride / size * sizeOf(type);
        tensor = castStorages.at(key).viewAs(layout);
    }
}

} // namespace loupe
