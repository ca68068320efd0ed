#pragma once

#include "engine/formats/chunks/codecs.h"
#include "engine/formats/json.h"
#include "engine/formats/numpy/fields.h"

namespace loupe::zarr {

/// A file that holds many chunks, and an index of them.
struct Sharding {
    Shape chunks; ///< How many a shard has along each axis.
    Axes order;   ///< Of the axes of the index, the slowest first.
    std::vector<Codec> indexCodecs;
    bool indexIsFirst = false;
    bool indexIsBigEndian = false;
};

/// What version 2 and version 3 say of an array, in one form.
struct Metadata {
    Shape shape;
    std::vector<Field> fields;
    std::int64_t itemSize = 0;
    bool isVariableText = false;

    Shape chunk; ///< Those inside a shard, if there are shards.
    Axes order;  ///< Of the axes in a chunk, the slowest first.
    std::vector<Codec> codecs;
    std::optional<Sharding> sharding;
    std::string fill;          ///< One stored element, or nothing for zeros.
    bool hasAllChunks = false; ///< Whether its writer says that it left none out, so that a missing one is lost.

    std::string keyStart; ///< What the name of a chunk has before its indices.
    std::string keySeparator;
};

/// Reads a ".zarray" or a "zarr.json". If it throws, `metadata` keeps what was understood before that.
void readMetadata(simdjson::dom::element json, Metadata& metadata);

} // namespace loupe::zarr
