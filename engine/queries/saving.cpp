#include "engine/queries/saving.h"

#include "engine/convert/compact_copy.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

namespace loupe {

Converted SaveQuery::run(const Catalog& catalog, const Job& job) const {
    const std::optional<Catalog::Entry> entry = catalog.find(id);
    if (!entry)
        fail("{}: the tensors were closed or changed before they could be saved", printable(path));
    try {
        return convert(*entry->collection, conversion, pathFromUtf8(path), job);
    } catch (const Cancelled&) {
        job.throwIfCancelled();
        fail("{}: a statement wrote to a tensor while it was being saved", printable(path));
    }
}

std::string CompactCopyQuery::run(const Catalog& /*catalog*/, const Job& job) const {
    return writeCompactCopy(pathFromUtf8(original), pathFromUtf8(copy), job);
}

} // namespace loupe
