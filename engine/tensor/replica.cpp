#include "engine/tensor/replica.h"

namespace loupe {

Residency Replica::residency() const {
    using enum Residency::Side;
    const bool isLost = m_memory->heap().isLost();
    if (!m_staleOnHost.empty())
        return {isLost ? Lost : Device, m_traffic};
    return {isLost || !m_staleOnDevice.empty() ? Host : Both, m_traffic};
}

void Replica::count(std::int64_t Traffic::* times, std::int64_t Traffic::* bytes, Range range) const {
    if (!Traffic::counted)
        return;
    for (Traffic* traffic : {Traffic::counted, &m_traffic}) {
        ++(traffic->*times);
        traffic->*bytes += range.size();
    }
}

void Replica::download(Range range, Bytes out, const Job& job) const {
    if (m_memory->heap().isLost())
        throw Error(Error::Kind::System,
                    translated("the values of this tensor were only on a device that has been lost"));
    m_memory->download(range.begin, out, job);
    count(&Traffic::downloads, &Traffic::downloadedBytes, range);
}

void Replica::read(ByteView host, std::int64_t offset, Bytes out, const Job& job) const {
    const Range wanted{offset, offset + std::ssize(out)};
    for (const Range part : m_staleOnHost.gapsIn(wanted))
        std::ranges::copy(host.subspan(part.begin, part.size()), out.begin() + (part.begin - offset));
    for (const Range part : m_staleOnHost.within(wanted))
        download(part, out.subspan(part.begin - offset, part.size()), job);
}

void Replica::fetch(Bytes host, Range range, const Job& job) {
    for (const Range part : m_staleOnHost.within(range)) {
        download(part, host.subspan(part.begin, part.size()), job);
        m_staleOnHost.remove(part);
    }
}

void Replica::send(ByteView host, Range range, const Job& job) {
    for (const Range part : m_staleOnDevice.within(range)) {
        m_memory->upload(part.begin, host.subspan(part.begin, part.size()), job);
        count(&Traffic::uploads, &Traffic::uploadedBytes, part);
        m_staleOnDevice.remove(part);
    }
}

std::unique_ptr<Replica> Replica::duplicate(ByteView host, Bytes to) const {
    for (const Range part : m_staleOnHost.gapsIn({0, std::ssize(host)}))
        std::ranges::copy(host.subspan(part.begin, part.size()), to.begin() + part.begin);
    auto copy = std::make_unique<Replica>(*this);
    copy->m_memory = m_memory->duplicate();
    copy->m_traffic = {};
    return copy;
}

} // namespace loupe
