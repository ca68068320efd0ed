#pragma once

#include "engine/platform/bytes.h"
#include "engine/platform/job.h"

#include <memory>
#include <string>
#include <vector>

namespace loupe {

class Source;
using SourcePtr = std::shared_ptr<const Source>;

/// Bytes that are produced on demand and never change: a range of a file, or something decoded from one. Thread-safe.
class Source {
public:
    explicit Source(std::int64_t size) : m_size(size) {}
    virtual ~Source() = default;
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

    std::int64_t size() const { return m_size; }

    /// Throws, saying that the file is cut short, unless those bytes are all there. Every read checks this.
    void requireWithin(std::int64_t offset, std::int64_t size) const;

    void read(std::int64_t offset, Bytes out, const Job& job) const;
    std::string readText(Range range, const Job& job) const;

    /// If a checksum covers it, reads what has not been read of that yet, and throws unless it matches.
    virtual void verify(const Job& /*job*/) const {}

    /// Whether it is much cheaper to read from front to back on one thread, as a compressed stream is.
    virtual bool sequential() const { return false; }

    /// Whether it stores only some of its elements, and all the others are zero.
    virtual bool sparse() const { return false; }

    /// The elements that a sparse source stores, packed.
    virtual SourcePtr storedElements(const Job& /*job*/) const { return nullptr; }

    /// The same elements in an order that is cheaper to read through, if there is one.
    virtual SourcePtr reordered() const { return nullptr; }

    struct Place {
        const Source* whole;
        std::int64_t offset;
    };

    /// The outermost source in which its bytes lie as they are, which may be itself.
    virtual Place place() const { return {this, 0}; }

private:
    virtual void readWithin(std::int64_t offset, Bytes out, const Job& job) const = 0;

    std::int64_t m_size;
};

SourcePtr memorySource(std::string bytes);
SourcePtr subSource(SourcePtr whole, std::int64_t offset, std::int64_t size);
SourcePtr joinedSource(std::vector<SourcePtr> parts);

} // namespace loupe
