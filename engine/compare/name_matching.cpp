#include "engine/compare/name_matching.h"

#include "engine/platform/error.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <unordered_map>
#include <utility>

namespace loupe {
namespace {

std::string_view without(std::span<const std::string_view> prefixes, std::string_view name) {
    for (std::size_t before = 0; std::exchange(before, name.size()) != name.size();)
        for (const std::string_view prefix : prefixes)
            name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    return name;
}

/// Those that DataParallel, torch.compile and a wrapping module add.
std::string unwrapped(std::string_view name) {
    constexpr auto wrappers = std::to_array<std::string_view>({"module.", "_orig_mod.", "model."});
    return std::string(without(wrappers, name));
}

using Names = std::map<std::string_view, std::string_view>;

// From Transformers' Llama and its kin, GPT-2, GPT-NeoX, Phi, Falcon and BERT.
const Names& outerModules() {
    static const Names names = {
        {"embed_tokens", "token_embd"},
        {"wte", "token_embd"},
        {"embed_in", "token_embd"},
        {"word_embeddings", "token_embd"},
        {"embeddings.word_embeddings", "token_embd"},
        {"wpe", "position_embd"},
        {"embeddings.position_embeddings", "position_embd"},
        {"embeddings.token_type_embeddings", "token_types"},
        {"embeddings.LayerNorm", "token_embd_norm"},
        {"norm", "output_norm"},
        {"ln_f", "output_norm"},
        {"final_layer_norm", "output_norm"},
        {"final_layernorm", "output_norm"},
        {"lm_head", "output"},
        {"embed_out", "output"},
    };
    return names;
}

const Names& layerModules() {
    static const Names names = {
        {"input_layernorm", "attn_norm"},
        {"ln_1", "attn_norm"},
        {"self_attn.q_proj", "attn_q"},
        {"self_attn.k_proj", "attn_k"},
        {"self_attn.v_proj", "attn_v"},
        {"attention.self.query", "attn_q"},
        {"attention.self.key", "attn_k"},
        {"attention.self.value", "attn_v"},
        {"self_attn.q_norm", "attn_q_norm"},
        {"self_attn.k_norm", "attn_k_norm"},
        {"self_attn.qkv_proj", "attn_qkv"},
        {"attn.c_attn", "attn_qkv"},
        {"attention.query_key_value", "attn_qkv"},
        {"self_attention.query_key_value", "attn_qkv"},
        {"self_attn.o_proj", "attn_output"},
        {"self_attn.dense", "attn_output"},
        {"attn.c_proj", "attn_output"},
        {"attention.dense", "attn_output"},
        {"self_attention.dense", "attn_output"},
        {"attention.output.dense", "attn_output"},
        {"attention.output.LayerNorm", "attn_output_norm"},
        {"post_attention_layernorm", "ffn_norm"},
        {"ln_2", "ffn_norm"},
        {"pre_feedforward_layernorm", "ffn_norm"},
        {"post_feedforward_layernorm", "post_ffw_norm"},
        {"mlp.gate_proj", "ffn_gate"},
        {"mlp.gate", "ffn_gate_inp"},
        {"block_sparse_moe.gate", "ffn_gate_inp"},
        {"mlp.up_proj", "ffn_up"},
        {"mlp.gate_up_proj", "ffn_up"},
        {"mlp.c_fc", "ffn_up"},
        {"mlp.fc1", "ffn_up"},
        {"mlp.dense_h_to_4h", "ffn_up"},
        {"intermediate.dense", "ffn_up"},
        {"mlp.down_proj", "ffn_down"},
        {"mlp.c_proj", "ffn_down"},
        {"mlp.fc2", "ffn_down"},
        {"mlp.dense_4h_to_h", "ffn_down"},
        {"output.dense", "ffn_down"},
        {"output.LayerNorm", "layer_output_norm"},
    };
    return names;
}

/// What llama.cpp calls the tensor, or else its name as it is. Gemma has two more norms in a layer, and renames a
/// third.
std::string inGguf(std::string_view whole, bool hasFourNorms) {
    constexpr auto trunks = std::to_array<std::string_view>(
        {"module.", "_orig_mod.", "model.", "language_model.", "transformer.", "gpt_neox.", "bert.", "encoder."});
    const std::string_view name = without(trunks, whole);
    const std::size_t lastDot = std::min(name.rfind('.'), name.size());
    const std::string_view path = name.substr(0, lastDot);
    if (const auto outer = outerModules().find(path); outer != outerModules().end())
        return fmt::format("{}{}", outer->second, name.substr(lastDot));
    const std::size_t number = path.find('.') + 1;
    const std::size_t inner = path.find('.', number) + 1;
    const auto known = layerModules().find(path.substr(inner));
    const std::string_view list = path.substr(0, number);
    if (inner == 0 || known == layerModules().end() || (list != "layers." && list != "layer." && list != "h."))
        return std::string(whole);
    const bool isRenamed = hasFourNorms && known->first == "post_attention_layernorm";
    return fmt::format("blk.{}{}{}", path.substr(number, inner - number),
                       isRenamed ? "post_attention_norm" : known->second, name.substr(lastDot));
}

std::string ruled(std::string name, std::span<const NameRule> rules) {
    for (const auto& [from, to] : rules) {
        if (from.empty())
            name.insert(0, to);
        for (std::size_t at = name.find(from); !from.empty() && at != std::string::npos;
             at = name.find(from, at + to.size()))
            limits::requireNameBytes(std::ssize(name.replace(at, from.size(), to)));
    }
    return name;
}

using Key = std::function<std::string(std::string_view)>;

Key ggufKeyFor(std::span<const std::string_view> names) {
    const bool hasFourNorms = std::ranges::any_of(
        names, [](std::string_view name) { return name.ends_with(".pre_feedforward_layernorm.weight"); });
    return [hasFourNorms](std::string_view name) { return inGguf(name, hasFourNorms); };
}

} // namespace

NameRule NameRule::parse(std::string_view text) {
    const std::size_t sign = text.find('=');
    if (sign == std::string_view::npos || text.size() == 1)
        fail("the rule {} is not of the form FROM=TO, as in encoder.=backbone.", quote(text));
    return {std::string(text.substr(0, sign)), std::string(text.substr(sign + 1))};
}

std::vector<Pairing> matchNames(std::span<const std::string_view> a, std::span<const std::string_view> b,
                                std::span<const NameRule> rules) {
    std::vector<Pairing> pairs(a.size());
    std::vector<bool> taken(b.size());
    // Where several names have one key, nothing says which is meant, and none is paired.
    const auto pairBy = [&](Match match, const Key& keyOfA, const Key& keyOfB) {
        std::unordered_map<std::string, std::array<std::vector<std::size_t>, 2>> sides;
        for (std::size_t number = 0; number < a.size(); ++number)
            if (!pairs[number].b)
                sides[keyOfA(a[number])][0].push_back(number);
        for (std::size_t number = 0; number < b.size(); ++number)
            if (!taken[number])
                sides[keyOfB(b[number])][1].push_back(number);
        for (const auto& [key, found] : sides) {
            if (found[0].size() == 1 && found[1].size() == 1) {
                pairs[found[0][0]] = {.b = found[1][0], .match = match};
                taken[found[1][0]] = true;
            }
        }
    };
    const Key same = [](std::string_view name) { return std::string(name); };
    const Key gguf = ggufKeyFor(a);
    pairBy(Match::Exact, same, same);
    pairBy(Match::Prefix, unwrapped, unwrapped);
    pairBy(Match::Gguf, gguf, same);
    pairBy(Match::Gguf, same, ggufKeyFor(b));
    if (!rules.empty()) {
        pairBy(Match::Rule, [&](auto name) { return ruled(same(name), rules); }, same);
        pairBy(Match::Rule, [&](auto name) { return unwrapped(ruled(same(name), rules)); }, unwrapped);
        pairBy(Match::Rule, [&](auto name) { return gguf(ruled(same(name), rules)); }, same);
    }
    for (std::size_t number = 0; number < a.size(); ++number)
        pairs[number].a = number;
    for (std::size_t number = 0; number < b.size(); ++number)
        if (!taken[number])
            pairs.push_back({.b = number});
    return pairs;
}

} // namespace loupe
