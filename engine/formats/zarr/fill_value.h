#pragma once

#include "engine/formats/zarr/metadata.h"

namespace loupe::zarr {

/// The stored bytes of the element that `json` spells, for the type that `metadata` has.
std::string fillValue(simdjson::dom::element json, const Metadata& metadata);

} // namespace loupe::zarr
