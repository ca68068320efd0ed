#pragma once

#include "engine/formats/hdf5/screen.h"
#include "engine/formats/hdf5/variable_strings.h"

// Objects are told apart by address, which later versions of the library offer only under this name.
#define H5_USE_110_API
#include <hdf5.h>

#include <mutex>
#include <utility>

namespace loupe::hdf5 {

/// Held around every call of the library, which is not thread-safe.
class Lock {
public:
    Lock();

private:
    std::unique_lock<std::recursive_mutex> m_held;
};

/// Throws what made the last call of the library fail.
[[noreturn]] void failAsLibrary();

template <typename Result>
Result checked(Result result) {
    if (result < 0)
        failAsLibrary();
    return result;
}

/// Owns an identifier of any kind.
class Handle {
public:
    /// Throws if the call that returned `id` failed.
    explicit Handle(hid_t id) : m_id(checked(id)) {}
    Handle(const Handle& other);
    Handle& operator=(Handle other) {
        std::swap(m_id, other.m_id);
        return *this;
    }
    ~Handle();

    operator hid_t() const { return m_id; }

private:
    hid_t m_id;
};

/// An HDF5 file, which the library reads through a Source: so it may lie in an archive, and is never locked.
class Container {
public:
    explicit Container(SourcePtr source);

    const SourcePtr& source() const { return m_source; }
    hid_t id() const { return m_file; }
    Screen& screen() const { return m_screen; } ///< The lock must be held.
    const Fields& fields() const { return m_fields; }
    const VariableStrings& strings() const { return m_strings; }

    /// The last few stay open. An open dataset takes memory, and a file may have millions.
    Handle objectAt(haddr_t address) const;

private:
    SourcePtr m_source;
    mutable Screen m_screen;
    Handle m_file;
    Fields m_fields;
    VariableStrings m_strings;
    mutable std::vector<std::pair<haddr_t, Handle>> m_recent;
};

} // namespace loupe::hdf5
