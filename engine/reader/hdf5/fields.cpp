#include "engine/reader/hdf5/fields.h"

#include "engine/platform/checked.h"

namespace loupe::hdf5 {
namespace {

std::int64_t numberIn(std::string_view bytes) {
    std::int64_t number = 0;
    std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof number));
    return number;
}

} // namespace

Fields::Fields(const Source& file, std::int64_t superblock)
    : source(&file), base(superblock), addressBytes(number(number(8, 1) < 2 ? 13 : 9, 1)),
      lengthBytes(number(number(8, 1) < 2 ? 14 : 10, 1)) {}

std::string Fields::text(std::int64_t address, std::int64_t bytes) const {
    const std::int64_t begin = checkedAdd(base, address);
    source->requireWithin(begin, bytes);
    return source->readText({begin, begin + bytes}, Job());
}

std::int64_t Fields::number(std::int64_t address, std::int64_t bytes) const {
    return numberIn(text(address, bytes));
}

void Record::require(bool holds) const {
    if (!holds)
        fail("it is damaged: {} is not well formed", translated(m_name));
}

std::string_view Record::take(std::int64_t bytes) {
    require(bytes >= 0 && bytes <= remaining());
    const std::string_view taken = m_rest.substr(0, bytes);
    m_rest.remove_prefix(bytes);
    return taken;
}

std::int64_t Record::number(std::int64_t bytes) {
    return numberIn(take(bytes));
}

} // namespace loupe::hdf5
