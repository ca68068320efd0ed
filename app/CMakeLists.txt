loupe_layer(cli
  SOURCES
    cli/command_line.cpp
    cli/json_records.cpp
    cli/ls.cpp
    cli/output.cpp
    cli/progress_line.cpp
    cli/selection.cpp
    cli/show.cpp
    cli/stats.cpp
  PUBLIC loupe_workspace
  PRIVATE CLI11::CLI11 TBB::tbb)
target_compile_definitions(loupe_cli PRIVATE LOUPE_VERSION="${PROJECT_VERSION}")

add_executable(tensorloupe-cli cli_main.cpp)
target_link_libraries(tensorloupe-cli PRIVATE loupe_cli)
install(TARGETS tensorloupe-cli)
