#include "engine/training/module_order.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <vector>

namespace loupe::training {
namespace {

using Words = std::vector<std::string_view>;

struct Architecture {
    Words types;
    std::array<Words, 3> sections;
};

const std::vector<Architecture>& architectures() {
    static const std::vector<Architecture> all = {
        {{"gpt2"},
         {Words{"wte", "wpe"}, Words{"ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj"},
          Words{"ln_f", "lm_head"}}},
        {{"llama", "mistral", "qwen2", "qwen3", "gemma", "gemma2"},
         {Words{"embed_tokens"},
          Words{"q_proj", "k_proj", "v_proj", "o_proj", "q_norm", "k_norm", "gate_proj", "up_proj", "down_proj",
                "input_layernorm", "post_attention_layernorm", "pre_feedforward_layernorm",
                "post_feedforward_layernorm"},
          Words{"norm", "lm_head"}}},
    };
    return all;
}

} // namespace

std::optional<ModulePlace> placeInModel(std::string_view modelType, std::string_view name) {
    const auto known = std::ranges::find_if(
        architectures(), [&](const Architecture& each) { return std::ranges::count(each.types, modelType) > 0; });
    const bool isBias = name.ends_with(".bias");
    if (known == architectures().end() || (!isBias && !name.ends_with(".weight")))
        return std::nullopt;
    const std::string module = '.' + std::string(name.substr(0, name.rfind('.')));
    for (int section = 0; const Words& words : known->sections) {
        for (std::int64_t position = 0; const std::string_view word : words) {
            if (module.ends_with('.' + std::string(word))) {
                ModulePlace place{section, 0, 2 * position + (isBias ? 1 : 0)};
                if (const std::size_t digit = name.find_first_of("0123456789");
                    section == 1 && digit != std::string_view::npos)
                    std::from_chars(name.data() + digit, name.data() + name.size(), place.layer);
                return place;
            }
            ++position;
        }
        ++section;
    }
    return std::nullopt;
}

} // namespace loupe::training
