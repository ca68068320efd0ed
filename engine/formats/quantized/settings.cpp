#include "engine/formats/quantized/settings.h"

#include "engine/platform/text.h"

namespace loupe::quantized {

Settings::Settings(const Origin& model, const Job& job) {
    // Early GPTQ and AWQ models have only a file of their own.
    for (const std::string_view name : {"config.json", "quantize_config.json", "quant_config.json"})
        if (!m_root)
            read(model, name, job);
}

void Settings::read(const Origin& model, std::string_view name, const Job& job) try {
    const OriginPtr file = model.neighbour(name, job);
    if (!file)
        return;
    m_document = std::make_unique<JsonDocument>(*file, Range{0, file->size()}, name, job);
    simdjson::dom::element found = m_document->element();
    if (name != "config.json") {
        m_root = found;
        m_method = textOr(found, "quant_method", name == "quant_config.json" ? "awq" : "gptq");
    }
    const simdjson::dom::element top = m_document->element();
    for (auto place : {top["quantization_config"], top["text_config"]["quantization_config"], top["quantization"]}) {
        if (!m_root && std::move(place).get(found) == simdjson::SUCCESS && found.is_object()) {
            m_root = found;
            m_method = textOr(found, "quant_method", sizeIn(found["group_size"]) > 0 ? "mlx" : "");
        }
    }
    m_method = lowered(m_method);
} catch (const Error& error) {
    m_trouble = error.what();
}

simdjson::dom::element Settings::require(std::string_view purpose) const {
    if (m_root)
        return *m_root;
    fail("{}, and {}", purpose, m_trouble.empty() ? translated("no config.json beside it says") : m_trouble);
}

std::string Settings::text(std::string_view field) const {
    simdjson::dom::element value;
    return m_root && (*m_root)[field].get(value) == simdjson::SUCCESS && !value.is_null() ? lowered(jsonToText(value))
                                                                                          : "";
}

std::vector<simdjson::dom::element> Settings::ofWeights(std::string_view field) const {
    std::vector<simdjson::dom::element> values;
    simdjson::dom::object groups;
    if (m_root && (*m_root)["config_groups"].get(groups) == simdjson::SUCCESS)
        for (const auto [name, group] : groups)
            if (simdjson::dom::element value;
                group["weights"][field].get(value) == simdjson::SUCCESS && !value.is_null())
                values.push_back(value);
    return values;
}

} // namespace loupe::quantized
