cmake_minimum_required(VERSION 3.22)
project(TensorLoupe VERSION 0.1.0 LANGUAGES CXX)

option(LOUPE_WINDOW "Build the desktop application, which needs Qt" ON)
option(LOUPE_TESTS "Build the tests and benchmarks, which need Qt Test" ON)
option(LOUPE_UNITY_BUILD "Compile the sources of each folder as one unit" OFF)
option(LOUPE_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)
option(LOUPE_FUZZ "Build the fuzzer, which needs Clang and a sanitizer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without this, ccache passes over all that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

include(GNUInstallDirs)
include(installer/dependencies.cmake)

# The project's own shared libraries are installed apart, where only its programs look.
# LOUPE_DATA_DIR and LOUPE_READER_DIR are relative to the programs, and the same in the build tree.
set(LOUPE_DATA_DIR ../share/tensorloupe)
if(WIN32)
  set(LOUPE_MODULE_DIR ${CMAKE_INSTALL_BINDIR})
  set(LOUPE_DOC_DIR .)
  set(LOUPE_READER_DIR ../bin)
elseif(APPLE)
  set(CMAKE_INSTALL_BINDIR TensorLoupe.app/Contents/MacOS)
  set(LOUPE_MODULE_DIR TensorLoupe.app/Contents/Frameworks)
  set(LOUPE_DOC_DIR TensorLoupe.app/Contents/Resources)
  set(LOUPE_DATA_DIR ../Resources)
  set(LOUPE_READER_DIR ../MacOS)
  set(CMAKE_INSTALL_RPATH @executable_path/../Frameworks)
else()
  set(LOUPE_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/tensorloupe)
  set(LOUPE_DOC_DIR share/doc/tensorloupe)
  set(LOUPE_READER_DIR ../libexec/tensorloupe)
  # The second is for the package where there is no /proc to resolve the first, as in a chroot.
  set(CMAKE_INSTALL_RPATH $ORIGIN/../${LOUPE_MODULE_DIR} /usr/${LOUPE_MODULE_DIR})
endif()

# Settings that every target of the project shares.
add_library(loupe_settings INTERFACE)
target_include_directories(loupe_settings INTERFACE ${PROJECT_SOURCE_DIR})
if(MSVC)
  target_compile_options(loupe_settings INTERFACE /W4 /utf-8 /bigobj /Zc:preprocessor $<$<BOOL:${LOUPE_WARNINGS_AS_ERRORS}>:/WX>)
else()
  # Designated initializers leave out the fields that keep their defaults.
  target_compile_options(loupe_settings INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<BOOL:${LOUPE_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

if(WIN32)
  target_compile_definitions(loupe_settings INTERFACE NOMINMAX _USE_MATH_DEFINES)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(loupe_settings INTERFACE -Wno-restrict) # It misfires on "text" + std::string.
endif()

# Parsing headers is most of the cost of compiling and of clang-tidy, so under LOUPE_UNITY_BUILD the sources of a folder
# are one unit. A source that defines a macro stays alone, as do thereby those that Highway includes once per target.
function(loupe_unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LOUPE_UNITY_BUILD} UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  foreach(source ${ARGN})
    file(STRINGS ${source} macros REGEX "^#define " LIMIT_COUNT 1)
    if(macros STREQUAL "")
      cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      cmake_path(GET path PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER ${folder} unit)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
    endif()
  endforeach()
endfunction()

# Precompiles the standard headers and the others given, or takes them from the target after REUSE_FROM, whose options
# and definitions it must have too. That holds for Linux's libraries. clang-tidy goes without, so a missing #include shows there.
function(loupe_precompile target)
  if(NOT LOUPE_UNITY_BUILD OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
  endif()
  if("${ARGV1}" STREQUAL "REUSE_FROM")
    target_precompile_headers(${target} ${ARGN})
  else()
    target_precompile_headers(${target} PRIVATE <algorithm> <atomic> <chrono> <complex> <deque> <filesystem> <functional>
      <map> <mutex> <numeric> <optional> <ranges> <set> <span> <unordered_map> <variant> <fmt/ranges.h> ${ARGN})
  endif()
endfunction()

# One layer of docs/architecture.md, as the static library loupe_NAME. It takes SOURCES, and every source under FOLDER
# whose path matches no pattern of WITHOUT.
function(loupe_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "FOLDER" "SOURCES;WITHOUT;PUBLIC;PRIVATE")
  if(LAYER_FOLDER)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${LAYER_FOLDER}/*.cpp)
    foreach(pattern ${LAYER_WITHOUT})
      list(FILTER found EXCLUDE REGEX ${pattern})
    endforeach()
  endif()
  add_library(loupe_${name} STATIC ${LAYER_SOURCES} ${found})
  loupe_unite_by_folder(loupe_${name} ${found})
  target_link_libraries(loupe_${name} PUBLIC loupe_settings ${LAYER_PUBLIC} PRIVATE ${LAYER_PRIVATE})
  if(LOUPE_FUZZ AND name MATCHES "^(formats|script|model|history|lessons)$") # Those that parse.
    target_compile_options(loupe_${name} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

add_subdirectory(engine)
if(LOUPE_WINDOW)
  add_subdirectory(resources)
  add_subdirectory(ui)
endif()
add_subdirectory(app)
if(LOUPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(installer/packaging.cmake)
