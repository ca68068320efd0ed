#include "engine/script/values/journal.h"

#include <utility>

namespace loupe::script {
namespace {

thread_local Journal* youngest = nullptr;

} // namespace

void Changes::exchange() {
    for (const auto& swap : m_swaps)
        swap();
    m_overwritten.exchange();
}

void Changes::add(std::function<void()> swap, std::int64_t bytes) {
    m_swaps.push_back(std::move(swap));
    m_objectBytes += bytes;
}

Journal::Journal(Changes& changes, const Job& job)
    : m_changes(&changes), m_writes(changes.m_overwritten, job), m_firstYoungerSerial(Object::nextSerial()),
      m_outer(std::exchange(youngest, this)) {}

Journal::~Journal() {
    youngest = m_outer;
}

Journal* Journal::firstChangeOf(const Object& object) {
    const bool first = youngest && object.serial() < youngest->m_firstYoungerSerial &&
                       youngest->m_saved.insert(object.serial()).second;
    return first ? youngest : nullptr;
}

} // namespace loupe::script
