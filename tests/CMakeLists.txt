set(CMAKE_AUTOMOC ON)

loupe_layer(test_support FOLDER support WITHOUT random_user window_driver
  PUBLIC loupe_vulkan loupe_workspace Qt6::Test TBB::tbb
  PRIVATE hwy::hwy rapidcheck)
target_compile_definitions(loupe_test_support PUBLIC LOUPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

set(environment QT_QPA_PLATFORM=offscreen QTEST_DISABLE_STACK_DUMP=1 QTEST_FUNCTION_TIMEOUT=1800000
  XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp
  ASAN_OPTIONS=allocator_may_return_null=1) # As malloc does, when a damaged file has a library ask for too much.

# The Qt Test program in PATH_test.cpp, with any further libraries that it needs.
function(loupe_test path)
  get_filename_component(name ${path} NAME)
  add_executable(${name}_test ${path}_test.cpp)
  target_link_libraries(${name}_test PRIVATE loupe_test_support ${ARGN})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests) # As deep as bin/.
  target_compile_options(${name}_test PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>) # It builds in half the time.
  add_test(NAME ${path} COMMAND ${name}_test)
  set_tests_properties(${path} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()

loupe_test(layers)
loupe_test(engine/limits)
loupe_test(engine/platform/platform)
loupe_test(engine/tensor/footprint)
loupe_test(engine/tensor/layout)
loupe_test(engine/tensor/storage)
loupe_test(engine/formats/chunks)
loupe_test(engine/formats/formats)
loupe_test(engine/formats/images)
loupe_test(engine/formats/library_damage)
loupe_test(engine/formats/tables)
loupe_test(engine/cpu/kernels)
loupe_test(engine/vulkan/device loupe_volk)
loupe_test(engine/vulkan/shaders)
loupe_test(engine/graph/scene)
loupe_test(engine/model/model)
foreach(name files gradients javascript libraries promises python reference)
  loupe_test(engine/script/${name})
endforeach()
add_test(NAME engine/script/promises_on_vulkan COMMAND promises_test)
set_tests_properties(engine/script/promises_on_vulkan PROPERTIES ENVIRONMENT "${environment};LOUPE_BACKEND=vulkan" TIMEOUT 1800 COST 1000)
loupe_test(engine/analysis/difference)
loupe_test(engine/analysis/sharing)
loupe_test(engine/analysis/statistics)
loupe_test(engine/analysis/tile)
foreach(name compact_copy console_graph conversion history lesson session workspace_file)
  loupe_test(engine/workspace/${name})
endforeach()
# It reads off its own memory, in which AddressSanitizer would keep what has been freed.
set_tests_properties(engine/workspace/history PROPERTIES
  ENVIRONMENT_MODIFICATION ASAN_OPTIONS=string_append::quarantine_size_mb=8)
loupe_test(app/command_line loupe_cli)

add_executable(tabled_words manual/tabled_words.cpp)
target_link_libraries(tabled_words PRIVATE loupe_workspace)

if(LOUPE_FUZZ)
  add_executable(fuzz fuzz/fuzz.cpp)
  target_link_libraries(fuzz PRIVATE loupe_workspace TBB::tbb -fsanitize=fuzzer)
endif()

if(LOUPE_WINDOW)
  loupe_layer(window_driver SOURCES support/random_user.cpp support/window_driver.cpp PUBLIC loupe_test_support loupe_ui Qt6::Svg)
  foreach(name arrangement backend compare console controls diagram endurance graph lessons picture overview tensor window
               workspace)
    loupe_test(ui/${name} loupe_window_driver)
  endforeach()
  loupe_test(app/launch)
  add_dependencies(launch_test tensorloupe)
  add_dependencies(workspace_test tensorloupe)

  add_executable(screenshots manual/screenshots.cpp)
  target_link_libraries(screenshots PRIVATE loupe_window_driver)

  add_executable(bench_window bench/bench_window.cpp)
  target_link_libraries(bench_window PRIVATE loupe_window_driver)
  add_dependencies(bench_window tensorloupe-cli)
  foreach(name graph storage)
    add_executable(bench_${name} bench/bench_${name}.cpp)
    target_link_libraries(bench_${name} PRIVATE loupe_window_driver)
  endforeach()
endif()
