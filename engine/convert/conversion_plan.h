#pragma once

#include "engine/analysis/cast.h"
#include "engine/convert/conversion.h"
#include "engine/formats/writers/checkpoint_rewrite.h"
#include "engine/formats/writers/writers.h"

namespace loupe {

/// Decides what becomes of each tensor. It reads no values.
class ConversionPlan {
public:
    /// `rewrite` is null unless the file keeps its structure.
    ConversionPlan(const Collection& from, const Conversion& conversion, const std::filesystem::path& to,
                   const CheckpointRewrite* rewrite, const Job& job);

    const std::vector<NamedTensor>& tensors() const { return m_tensors; }
    std::set<std::string> requiringGrad() const;

    /// Of a table that is written alone, with all its columns.
    std::vector<std::string> columnNames() const;

    /// Those about a cast are complete only once the tensors have been read.
    std::vector<std::string> remarks() const;

private:
    struct Remark {
        std::string text;
        std::string tensor;
    };

    void note(std::string text, const std::string& tensor) { m_remarks.push_back({std::move(text), tensor}); }
    void chooseCast(const std::string& name);
    void add(const TensorEntry& entry);
    std::optional<Scalar> typeFor(const TensorEntry& entry, Scalar own);
    void noteTies();
    void castAll();

    WrittenFormat m_format;
    std::string m_extension;
    std::string m_slice;
    std::vector<const TensorEntry*> m_entries;
    std::optional<Scalar> m_cast;
    bool m_hasFloats = false;
    std::vector<NamedTensor> m_tensors;
    std::vector<Scalar> m_types; ///< That each of those is written as.
    std::vector<std::pair<std::string, std::shared_ptr<CastLosses>>> m_losses;
    std::vector<Remark> m_remarks;
};

} // namespace loupe
