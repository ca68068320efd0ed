# Every library comes from the system. bootstrap.sh names the packages.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(PNG REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

# libzip's CMake package insists on command-line tools that Debian packages apart.
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(turbojpeg REQUIRED IMPORTED_TARGET libturbojpeg)

# utfcpp's CMake target has another name in each release; its header does not.
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
add_library(loupe_utfcpp INTERFACE)
target_include_directories(loupe_utfcpp SYSTEM INTERFACE ${UTFCPP_INCLUDE_DIR})

# Only Vulkan's headers: volk opens the loader at run time. Its source is compiled into engine/vulkan/handle.cpp.
find_package(Vulkan REQUIRED)
find_path(VOLK_INCLUDE_DIR volk.c REQUIRED)
add_library(loupe_volk INTERFACE)
target_include_directories(loupe_volk SYSTEM INTERFACE ${VOLK_INCLUDE_DIR})
target_link_libraries(loupe_volk INTERFACE Vulkan::Headers ${CMAKE_DL_LIBS})

if(LOUPE_WINDOW)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg)
  find_package(QCustomPlotQt6 REQUIRED)
endif()
if(LOUPE_TESTS)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
  find_package(rapidcheck REQUIRED)
endif()
