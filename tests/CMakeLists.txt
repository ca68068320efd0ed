set(CMAKE_AUTOMOC ON)

loupe_layer(test_support SOURCES support/sample_files.cpp PUBLIC loupe_workspace Qt6::Test)
target_compile_definitions(loupe_test_support PUBLIC LOUPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(LOUPE_WINDOW)
  loupe_layer(window_driver SOURCES support/window_driver.cpp PUBLIC loupe_test_support loupe_ui)

  add_executable(bench_window bench/bench_window.cpp)
  target_link_libraries(bench_window PRIVATE loupe_window_driver)
  add_dependencies(bench_window tensorloupe-cli)
endif()
