#include "engine/formats/hdf5/variable_strings.h"

#include "engine/formats/hdf5/library.h"
#include "engine/platform/error.h"

#include <cstring>

namespace loupe::hdf5 {
namespace {

/// A stored place is 4 bytes of length, an address as wide as the file chooses, and 4 bytes of number.
herr_t convertToPlaces(hid_t from, hid_t /*to*/, H5T_cdata_t* step, std::size_t count, std::size_t stride,
                       std::size_t /*backgroundStride*/, void* buffer, void* /*background*/, hid_t /*transfer*/) {
    if (step->command != H5T_CONV_CONV)
        return 0;
    const std::size_t size = H5Tget_size(from);
    if (size <= 8 || size > sizeof(StringPlace))
        return -1;
    auto* bytes = static_cast<std::byte*>(buffer);
    while (count-- > 0) { // From the back, since the elements may grow.
        const std::byte* stored = bytes + count * (stride > 0 ? stride : size);
        StringPlace place{.number = load<std::uint32_t>(stored + size - 4), .length = load<std::uint32_t>(stored)};
        std::memcpy(&place.heap, stored + 4, size - 8);
        std::memcpy(bytes + count * (stride > 0 ? stride : sizeof place), &place, sizeof place);
    }
    return 0;
}

} // namespace

Handle stringPlaceType() {
    Handle type(H5Tcreate(H5T_OPAQUE, sizeof(StringPlace)));
    [[maybe_unused]] static const herr_t registered =
        checked(H5Tregister(H5T_PERS_SOFT, "places", Handle(H5Tvlen_create(H5T_NATIVE_CHAR)), type, convertToPlaces));
    return type;
}

std::string VariableStrings::at(const StringPlace& place) const {
    if (place.heap == 0)
        return {};
    std::shared_ptr<const GlobalHeap> heap = m_heaps.find(place.heap);
    if (!heap) {
        heap = std::make_shared<GlobalHeap>(readGlobalHeap(*m_source, static_cast<std::int64_t>(m_base + place.heap)));
        std::int64_t cost = 0;
        for (const auto& [number, text] : *heap)
            cost += std::ssize(text) + 16;
        m_heaps.insert(place.heap, heap, cost);
    }
    const auto found = heap->find(place.number);
    if (found == heap->end() || found->second.size() != place.length)
        fail("it is damaged: a string is not in its heap, or has another length there");
    return found->second.substr(0, found->second.find('\0'));
}

} // namespace loupe::hdf5
