#include "engine/script/values/journal.h"

#include <utility>

namespace loupe::script {
namespace {

thread_local Journal* youngest = nullptr;

} // namespace

Journal::Journal(const Job& job)
    : m_bytes(job), m_firstYoungerSerial(Object::nextSerial()), m_outer(std::exchange(youngest, this)) {}

Journal::~Journal() {
    youngest = m_outer;
}

Journal* Journal::firstChangeOf(const Object& object) {
    const bool first = youngest && object.serial() < youngest->m_firstYoungerSerial &&
                       youngest->m_saved.insert(object.serial()).second;
    return first ? youngest : nullptr;
}

void Journal::rollBack() {
    for (const auto& restore : m_restorers)
        restore();
    m_bytes.rollBack();
}

} // namespace loupe::script
