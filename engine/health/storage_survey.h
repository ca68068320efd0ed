#pragma once

#include "engine/health/finding.h"

namespace loupe {

class Job;
struct Collection;

/// How the tensors of a collection share and waste their storages. No value is read for it.
struct StorageSurvey {
    struct Entry {
        std::int64_t views = 1;       ///< Of its storage, itself included.
        std::int64_t unusedBytes = 0; ///< Of its storage, by any tensor.
        FindingKinds findings;
    };

    std::vector<Entry> entries;
    double elements = 0;            ///< Tied tensors count once.
    std::int64_t unusedBytes = 0;   ///< In storages and between them.
    std::int64_t computedBytes = 0; ///< Of the storages that the program made.
};

StorageSurvey surveyStorages(const Collection& collection, const Job& job);

} // namespace loupe
