#include "engine/collection/key.h"

#include "engine/platform/paths.h"

namespace loupe {

std::string CollectionKey::address() const {
    return kind == CollectionKind::Run          ? location + " (run)"
           : kind == CollectionKind::GraphValue ? "Graph value"
                                                : location;
}

std::string CollectionKey::name() const {
    return toUtf8(pathFromUtf8(address()).filename());
}

bool CollectionKey::isComputed() const {
    return kind == CollectionKind::Run || kind == CollectionKind::GraphValue || kind == CollectionKind::Pair;
}

bool CollectionKey::canBeClosed() const {
    return kind == CollectionKind::File || kind == CollectionKind::Table || kind == CollectionKind::Run;
}

} // namespace loupe
