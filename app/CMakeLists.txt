loupe_layer(cli
  SOURCES
    cli/command_line.cpp
    cli/convert.cpp
    cli/devices.cpp
    cli/diff.cpp
    cli/json_records.cpp
    cli/lessons.cpp
    cli/ls.cpp
    cli/output.cpp
    cli/progress_line.cpp
    cli/results.cpp
    cli/run.cpp
    cli/show.cpp
    cli/stats.cpp
    cli/storage.cpp
    cli/trace.cpp
  PUBLIC loupe_workspace
  PRIVATE CLI11::CLI11 TBB::tbb)
target_compile_definitions(loupe_cli PRIVATE LOUPE_VERSION="${PROJECT_VERSION}")

add_executable(tensorloupe-cli cli_main.cpp)
target_link_libraries(tensorloupe-cli PRIVATE loupe_cli)
install(TARGETS tensorloupe-cli)

if(LOUPE_WINDOW)
  add_executable(tensorloupe WIN32 main.cpp)
  target_link_libraries(tensorloupe PRIVATE loupe_ui CLI11::CLI11)
  target_compile_definitions(tensorloupe PRIVATE LOUPE_VERSION="${PROJECT_VERSION}")
  install(TARGETS tensorloupe)
endif()
