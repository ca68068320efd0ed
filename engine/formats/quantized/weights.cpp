#include "engine/formats/quantized/weights.h"

#include "engine/formats/quantized/scheme.h"
#include "engine/platform/text.h"

#include <map>
#include <utility>

namespace loupe::quantized {

#define SCHEME(name) Scheme name##Scheme();
#include "engine/formats/quantized/schemes.inc"
#undef SCHEME

namespace {

const std::vector<Scheme>& schemes() {
    static const std::vector<Scheme> all = {
#define SCHEME(name) name##Scheme(),
#include "engine/formats/quantized/schemes.inc"
#undef SCHEME
    };
    return all;
}

/// Indices and masks have other types.
bool mayHoldCodes(const TensorEntry& entry) {
    if (!entry.values || !entry.isPlain())
        return false;
    const DType& type = entry.values->type();
    return (type.typeClass() == TypeClass::Integer && type.size() <= 4) ||
           (type.typeClass() == TypeClass::Float && type.size() == 1);
}

/// What the name is without that ending, if it has it as a whole word.
std::optional<std::string_view> prefixBefore(std::string_view ending, std::string_view name) {
    const std::string_view prefix = name.substr(0, name.size() - std::min(name.size(), ending.size()));
    const bool isWord = prefix.empty() || prefix.ends_with('.') || ending.starts_with('_');
    return name.ends_with(ending) && isWord ? std::optional(prefix) : std::nullopt;
}

class Assembler {
public:
    Assembler(const Collection& model, const Origin& file, const Job& job)
        : m_model(&model), m_settings(file, job), m_job(&job), m_isPart(model.tensors.size()) {
        for (std::size_t number = 0; const TensorEntry& entry : model.tensors)
            m_numbers.emplace(entry.name, number++);
    }

    /// The weights, by the numbers of their codes.
    std::map<std::size_t, TensorEntry> weights() {
        std::map<std::size_t, TensorEntry> found;
        for (std::size_t number = 0; number < m_model->tensors.size(); ++number) {
            m_job->throwIfCancelled();
            if (std::optional<TensorEntry> weight = decoded(m_model->tensors[number]))
                found.emplace(number, std::move(*weight));
        }
        for (std::size_t number = 0; const TensorEntry& entry : m_model->tensors) {
            if (const std::string cause = m_isPart[number] ? "" : whyOnlyCodes(entry); !cause.empty())
                found.try_emplace(number, unread(entry, entry.name, cause));
            ++number;
        }
        return found;
    }

    bool isPart(std::size_t number) const { return m_isPart[number]; }

private:
    static TensorEntry unread(const TensorEntry& codes, std::string name, std::string_view cause) {
        return {.name = std::move(name),
                .dtype = codes.dtype,
                .unsupported = phrase("it is quantized, but {}; --stored shows its codes", cause),
                .bytes = codes.bytes,
                .origin = codes.origin};
    }

    bool allows(const Scheme& scheme) const {
        return m_settings.method().empty() || std::ranges::count(scheme.methods, m_settings.method()) > 0;
    }

    std::optional<TensorEntry> decoded(const TensorEntry& codes) {
        for (const Scheme& scheme : schemes()) {
            const std::optional<std::string_view> prefix = prefixBefore(scheme.codes, codes.name);
            if (!prefix || !allows(scheme))
                continue;
            Module module(*m_model, m_numbers, m_settings, *prefix, *m_job);
            if (!scheme.recognises(module))
                continue;
            const std::string name = fmt::format("{}{}", *prefix, scheme.listedAs);
            TensorEntry weight = TensorEntry::guarded(name, [&](TensorEntry& entry) { entry = scheme.decode(module); });
            if (!weight.values)
                return unread(codes, name, weight.unsupported);
            weight.origin = codes.origin;
            for (const std::size_t part : module.taken()) {
                weight.bytes += m_model->tensors[part].bytes;
                m_isPart[part] = true;
            }
            return weight;
        }
        return std::nullopt;
    }

    /// Empty unless its values would be mistaken for those of a weight.
    std::string whyOnlyCodes(const TensorEntry& entry) const {
        if (!mayHoldCodes(entry) || entry.shape.value_or(Shape()).size() < 2)
            return {};
        const std::string& method = m_settings.method();
        if (!method.empty() && std::ranges::none_of(schemes(), [this](const Scheme& each) { return allows(each); }))
            return phrase("the method {} is not known", quote(method));
        for (const std::string_view codes : {"qweight", "weight_packed", "q_weight", "W_q", "weight._data"})
            if (prefixBefore(codes, entry.name))
                return translated("its parts are not those of a known scheme");
        for (const std::string_view codes : {"weight", "blocks"}) {
            const std::optional<std::string_view> prefix = prefixBefore(codes, entry.name);
            if (!prefix)
                continue;
            const Module module(*m_model, m_numbers, m_settings, *prefix, *m_job);
            constexpr auto scales = std::to_array<std::string_view>(
                {"scale", "scales", "weight_scale", "weight_scales", "weight_scale_inv", "weight_scaler", "SCB"});
            if (std::ranges::any_of(scales, [&](std::string_view part) { return module.has(part); }))
                return translated("its parts are not those of a known scheme");
            if (!method.empty())
                return translated("its scales are missing; if the model has shards, open its folder");
        }
        return {};
    }

    const Collection* m_model;
    Settings m_settings;
    const Job* m_job;
    Module::Numbers m_numbers;
    std::vector<bool> m_isPart;
};

} // namespace

void decodeWeights(Collection& model, const Origin& file, const Job& job) {
    if (std::ranges::none_of(model.tensors, mayHoldCodes))
        return;
    Assembler assembler(model, file, job);
    std::map<std::size_t, TensorEntry> weights = assembler.weights();
    if (weights.empty())
        return;
    std::vector<TensorEntry> stored = std::exchange(model.tensors, {});
    for (std::size_t number = 0; number < stored.size(); ++number) {
        if (const auto weight = weights.find(number); weight != weights.end())
            model.tensors.push_back(std::move(weight->second));
        else if (!assembler.isPart(number))
            model.tensors.push_back(std::move(stored[number]));
    }
    model.hasWeightsDecoded = true;
}

} // namespace loupe::quantized
