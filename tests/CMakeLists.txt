set(CMAKE_AUTOMOC ON)
add_compile_options($<$<CXX_COMPILER_ID:GNU,Clang>:-O0>) # Tests build in half the time, and spend theirs in the product.

loupe_layer(test_support FOLDER support WITHOUT random_user window_driver
  PUBLIC loupe_vulkan loupe_session Qt6::Test TBB::tbb
  PRIVATE hwy::hwy rapidcheck)
target_compile_definitions(loupe_test_support PUBLIC LOUPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

set(environment QT_QPA_PLATFORM=offscreen QTEST_DISABLE_STACK_DUMP=1 QTEST_FUNCTION_TIMEOUT=1800000
  XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp
  # Allocations fail as malloc's do. Little freed memory is held back, since it counts against the limits under test.
  ASAN_OPTIONS=allocator_may_return_null=1:quarantine_size_mb=8)

# A program with every PATH_test.cpp that the patterns find. CTest runs each as PATH, in a process of its own.
function(loupe_test_program program)
  cmake_parse_arguments(PARSE_ARGV 1 TESTS "" "MAIN" "PATTERNS;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${TESTS_PATTERNS})
  add_executable(${program} ${TESTS_MAIN} ${sources})
  loupe_unite_by_folder(${program} ${sources})
  target_link_libraries(${program} PRIVATE ${TESTS_LIBRARIES})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests) # As deep as bin/.
  foreach(source ${sources})
    string(REPLACE _test.cpp "" path ${source})
    cmake_path(GET path FILENAME name)
    add_test(NAME ${path} COMMAND ${program} ${name})
    set_tests_properties(${path} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
  endforeach()
endfunction()

loupe_test_program(engine_tests MAIN engine_tests.cpp PATTERNS engine/*_test.cpp app/*_test.cpp
  LIBRARIES loupe_test_support loupe_cli loupe_volk)
target_compile_definitions(engine_tests PRIVATE QT_NO_EMIT) # oneTBB has a function of that name.
loupe_precompile(engine_tests <QTest>)
add_test(NAME engine/script/promises_on_vulkan COMMAND engine_tests promises)
set_tests_properties(engine/script/promises_on_vulkan PROPERTIES ENVIRONMENT "${environment};LOUPE_BACKEND=vulkan" TIMEOUT 1800 COST 1000)
set_tests_properties(engine/damage PROPERTIES COST 500)
if(CMAKE_CXX_FLAGS MATCHES "sanitize") # About a minute, on other damage than a plain build gets.
  set_tests_properties(engine/damage PROPERTIES ENVIRONMENT_MODIFICATION "RC_PARAMS=set:seed=2 max_success=60")
endif()

# The system's Python comes first, since that is the one that bootstrap.sh gives NumPy.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(system_programs /usr/bin)
endif()
find_program(LOUPE_PYTHON NAMES python3 python HINTS ${system_programs} DOC "With NumPy, for the Python package's tests")
add_test(NAME python COMMAND ${LOUPE_PYTHON} -B -m unittest discover --start-directory ${CMAKE_CURRENT_SOURCE_DIR}/python)
set_tests_properties(python PROPERTIES TIMEOUT 900 ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/app/python"
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_executable(tabled_words manual/tabled_words.cpp)
target_link_libraries(tabled_words PRIVATE loupe_session)

if(LOUPE_FUZZ)
  add_executable(fuzz fuzz/fuzz.cpp)
  target_link_libraries(fuzz PRIVATE loupe_test_support -fsanitize=fuzzer)
endif()

if(LOUPE_WINDOW)
  loupe_layer(window_driver SOURCES support/random_user.cpp support/window_driver.cpp PUBLIC loupe_test_support loupe_ui Qt6::Svg)
  loupe_unite_by_folder(loupe_window_driver support/random_user.cpp support/window_driver.cpp)
  loupe_test_program(window_tests MAIN window_tests.cpp PATTERNS ui/*_test.cpp LIBRARIES loupe_window_driver)
  add_dependencies(window_tests tensorloupe)

  add_executable(screenshots manual/screenshots.cpp)
  target_link_libraries(screenshots PRIVATE loupe_window_driver)

  add_executable(bench_window bench/bench_window.cpp)
  target_link_libraries(bench_window PRIVATE loupe_window_driver)
  add_dependencies(bench_window tensorloupe-cli)
  foreach(name first_look graph run statements storage)
    add_executable(bench_${name} bench/bench_${name}.cpp)
    target_link_libraries(bench_${name} PRIVATE loupe_window_driver)
  endforeach()

  loupe_precompile(loupe_window_driver <QTest> <QtWidgets> <qcustomplot.h>)
  foreach(program window_tests screenshots bench_window bench_first_look bench_graph bench_run bench_statements bench_storage)
    loupe_precompile(${program} REUSE_FROM loupe_window_driver)
  endforeach()
endif()
