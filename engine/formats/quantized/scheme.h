#pragma once

#include "engine/formats/quantized/encoding.h"
#include "engine/formats/quantized/settings.h"

#include <unordered_map>

namespace loupe::quantized {

/// The tensors whose names start alike, as those of one linear layer do.
class Module {
public:
    using Numbers = std::unordered_map<std::string_view, std::size_t>;

    Module(const Collection& file, const Numbers& numbers, const Settings& settings, std::string_view prefix,
           const Job& job)
        : m_file(&file), m_numbers(&numbers), m_settings(&settings), m_prefix(prefix), m_job(&job) {}

    const Settings& settings() const { return *m_settings; }
    const Job& job() const { return *m_job; }

    /// Its name, without the dot after it.
    std::string_view name() const { return m_prefix.substr(0, m_prefix.size() - 1); }

    bool has(std::string_view part) const { return numberOf(part).has_value(); }
    bool has(std::string_view part, Scalar type) const;
    /// The length of its last axis, or 0.
    std::int64_t columnsOf(std::string_view part) const;

    // These make it a part of the weight, which is then no longer listed. They throw if it is missing or unlike that.
    const Tensor& take(std::string_view part);
    const Tensor& take(std::string_view part, const Shape& shape);
    const Tensor& takeMatrix(std::string_view part, Scalar type);
    /// A tensor of one element.
    double takeNumber(std::string_view part);

    std::optional<Tensor> takeIfThere(std::string_view part, const Shape& shape) {
        return has(part) ? std::optional(take(part, shape)) : std::nullopt;
    }

    const std::vector<std::size_t>& taken() const { return m_taken; }
    std::optional<std::size_t> numberOf(std::string_view part) const;

    /// The length of the groups, if that many make up a row. It comes from the settings unless they give none.
    std::int64_t groupLength(std::int64_t columns, std::int64_t groups) const;

private:
    const Collection* m_file;
    const Numbers* m_numbers;
    const Settings* m_settings;
    std::string_view m_prefix;
    const Job* m_job;
    std::vector<std::size_t> m_taken;
};

/// A way to store a quantized weight as several tensors. schemes.inc lists them all.
struct Scheme {
    std::string_view codes;                ///< How the name of the tensor of codes ends.
    std::vector<std::string_view> methods; ///< Those of the settings that use it.
    bool (*recognises)(const Module&);
    TensorEntry (*decode)(Module&);
    std::string_view listedAs = "weight"; ///< What takes the place of that ending.
};

/// All but the last axis.
std::int64_t rowsOf(const Shape& shape);

/// With another last axis.
Shape withColumns(Shape shape, std::int64_t columns);

} // namespace loupe::quantized
