#pragma once

#include "engine/anatomy/embedding.h"
#include "engine/anatomy/norms.h"
#include "engine/anatomy/spectrum.h"
#include "engine/anatomy/vocabulary.h"
#include "engine/catalog/catalog.h"
#include "engine/platform/job.h"

namespace loupe {

struct NormsQuery {
    using Result = Norms;
    static constexpr Priority priority = Priority::Detail;

    TensorId tensor;

    Result run(const Catalog& catalog, const Job& job) const;
};

struct SpectrumQuery {
    using Result = Spectrum;
    static constexpr Priority priority = Priority::Detail;

    TensorId tensor;

    Result run(const Catalog& catalog, const Job& job) const {
        return catalog.withValues(tensor, job, [&](const Tensor& values) { return Spectrum::of(values, job); });
    }
};

struct VocabularyQuery {
    using Result = std::shared_ptr<const Vocabulary>;
    static constexpr Priority priority = Priority::Detail;

    TensorId tensor;

    Result run(const Catalog& catalog, const Job& job) const;
};

struct NeighboursQuery {
    using Result = std::vector<SimilarRow>;
    static constexpr Priority priority = Priority::Detail;

    TensorId tensor;
    std::int64_t row;
    std::size_t count;

    Result run(const Catalog& catalog, const Job& job) const {
        return catalog.withValues(tensor, job,
                                  [&](const Tensor& values) { return nearestRows(values, row, count, job); });
    }
};

struct UntrainedQuery {
    using Result = std::vector<SimilarRow>;
    static constexpr Priority priority = Priority::Detail;

    TensorId tensor;
    std::shared_ptr<const Vocabulary> vocabulary;

    Result run(const Catalog& catalog, const Job& job) const {
        return catalog.withValues(tensor, job,
                                  [&](const Tensor& values) { return untrainedRows(values, vocabulary->rare, job); });
    }
};

} // namespace loupe
