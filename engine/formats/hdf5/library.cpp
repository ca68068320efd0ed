#include "engine/formats/hdf5/library.h"

#include "engine/platform/checked.h"
#include "engine/platform/text.h"

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

namespace loupe::hdf5 {
namespace {

// These two pass through the library, under the lock.
const Container* opening = nullptr;
std::exception_ptr readFailure;

struct DriverFile : H5FD_t {
    const Container* container = nullptr;
    haddr_t allocatedEnd = 0;
};

Screen::Request requestFor(H5FD_mem_t kind) {
    switch (kind) {
    case H5FD_MEM_OHDR: return Screen::Request::Header;
    case H5FD_MEM_LHEAP: return Screen::Request::Names;
    case H5FD_MEM_BTREE: return Screen::Request::Tree;
    case H5FD_MEM_DRAW: return Screen::Request::Values;
    default: return Screen::Request::Other;
    }
}

/// It opens nothing by name, so that no file can lead the library to another.
H5FD_class_t sourceDriver() {
    H5FD_class_t driver = {};
#if H5_VERSION_GE(1, 13, 0)
    driver.version = H5FD_CLASS_VERSION;
    driver.value = 511; // The last of the numbers that are free for private use.
#endif
    driver.name = "source";
    driver.maxaddr = std::numeric_limits<std::int64_t>::max();
    driver.fc_degree = H5F_CLOSE_WEAK;
    driver.open = [](const char*, unsigned, hid_t, haddr_t) -> H5FD_t* {
        return opening ? new DriverFile{{}, opening} : nullptr;
    };
    driver.close = [](H5FD_t* file) {
        delete static_cast<DriverFile*>(file);
        return 0;
    };
    driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return static_cast<const DriverFile*>(file)->allocatedEnd; };
    driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
        static_cast<DriverFile*>(file)->allocatedEnd = end;
        return 0;
    };
    driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) {
        return static_cast<haddr_t>(static_cast<const DriverFile*>(file)->container->source()->size());
    };
    driver.read = [](H5FD_t* file, H5FD_mem_t kind, hid_t, haddr_t address, std::size_t size, void* buffer) {
        try {
            const Container& container = *static_cast<DriverFile*>(file)->container;
            container.screen().read(*container.source(), static_cast<std::int64_t>(file->base_addr), requestFor(kind),
                                    address, {static_cast<std::byte*>(buffer), size});
            return 0;
        } catch (...) {
            readFailure = std::current_exception();
            return -1;
        }
    };
    driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t, const void*) { return -1; };
    return driver;
}

Handle openFile(const Container& container) {
    const Lock lock;
    static const H5FD_class_t driver = sourceDriver();
    static const hid_t driverId = checked(H5FDregister(&driver));
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_driver(access, driverId, nullptr));
    opening = &container;
    const hid_t file = H5Fopen("source", H5F_ACC_RDONLY, access);
    opening = nullptr;
    return Handle(file);
}

std::int64_t userBlockBytes(hid_t file) {
    const Lock lock;
    hsize_t size = 0;
    checked(H5Pget_userblock(Handle(H5Fget_create_plist(file)), &size));
    return checkedSize(size);
}

std::recursive_mutex& libraryMutex() {
    static std::recursive_mutex mutex;
    [[maybe_unused]] static const bool prepared = [] {
        H5dont_atexit();          // Files may be closed later than that.
        H5PLset_loading_state(0); // A file must not make the library load code.
        return true;
    }();
    return mutex;
}

} // namespace

Lock::Lock() : m_held(libraryMutex()) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); // Each thread has its own setting.
}

void failAsLibrary() {
    if (readFailure)
        std::rethrow_exception(std::exchange(readFailure, nullptr));
    std::string cause;
    const auto keepInnermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
        if (depth == 0 && error->desc)
            *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keepInnermost, &cause);
    if (cause.starts_with("truncated file"))
        fail("it is cut short: it ends before the data that its header lists");
    fail("the HDF5 library cannot read it: {}", printable(elided(cause, 200)));
}

Handle::Handle(const Handle& other) : m_id(other.m_id) {
    const Lock lock;
    H5Iinc_ref(m_id);
}

Handle::~Handle() {
    const Lock lock;
    H5Idec_ref(m_id);
}

Container::Container(SourcePtr source)
    : m_source(std::move(source)), m_file(openFile(*this)), m_fields(*m_source, userBlockBytes(m_file)),
      m_strings(m_source, m_fields.base) {}

Handle Container::objectAt(haddr_t address) const {
    const Lock lock;
    for (const auto& [known, object] : m_recent)
        if (known == address)
            return object;
    if (m_recent.size() == 8)
        m_recent.erase(m_recent.begin());
    return m_recent.emplace_back(address, Handle(H5Oopen_by_addr(m_file, address))).second;
}

} // namespace loupe::hdf5
