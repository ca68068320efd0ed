#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace loupe {

class Job;
struct Collection;
struct TensorEntry;

/// Whether a matrix of that name has a row for each token.
bool namesTokenEmbedding(std::string_view name);

struct Vocabulary {
    /// From GGUF's metadata, or the tokenizer.json beside the model. Null if there is none that fits the rows.
    static std::shared_ptr<const Vocabulary> of(const Collection& model, const TensorEntry& embedding, const Job& job);

    /// The rows of the tokens that hold `text`, in any case. The closest come first.
    std::vector<std::int64_t> search(std::string_view text, std::size_t most) const;

    /// As the text that they stand for, or as the tokenizer spells them if that is only a part of a character.
    std::vector<std::string> tokens;

    /// Those that training may well never have seen: padding, special tokens, and bytes that text does not have.
    std::vector<std::int64_t> rare;
};

} // namespace loupe
