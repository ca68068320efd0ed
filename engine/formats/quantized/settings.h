#pragma once

#include "engine/formats/json.h"
#include "engine/origin/origin.h"

namespace loupe::quantized {

/// What the files beside a model say of its quantization. Without any, it says nothing.
class Settings {
public:
    Settings(const Origin& model, const Job& job);

    bool exist() const { return m_root.has_value(); }

    /// Such as "gptq". MLX names none, and gets "mlx".
    const std::string& method() const { return m_method; }

    /// Throws, saying what it is needed for, unless there are any.
    simdjson::dom::element require(std::string_view purpose) const;

    /// In lower case, and as JSON unless it is a string. Empty if it is not there, or null.
    std::string text(std::string_view field) const;

    /// Every value of that field for the weights of any of the `config_groups`.
    std::vector<simdjson::dom::element> ofWeights(std::string_view field) const;

private:
    void read(const Origin& model, std::string_view name, const Job& job);

    std::unique_ptr<JsonDocument> m_document;
    std::optional<simdjson::dom::element> m_root;
    std::string m_method;
    std::string m_trouble; ///< Why a file that is there could not be read.
};

/// 0 unless it is a whole number that could be a size.
std::int64_t sizeIn(const auto& value) {
    std::int64_t size = 0;
    return value.get(size) == simdjson::SUCCESS && size > 0 && size <= std::int64_t{1} << 40 ? size : 0;
}

} // namespace loupe::quantized
