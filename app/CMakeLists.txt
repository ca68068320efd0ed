loupe_layer(cli FOLDER cli
  PUBLIC loupe_session
  PRIVATE CLI11::CLI11 TBB::tbb)
target_compile_definitions(loupe_cli PRIVATE LOUPE_VERSION="${PROJECT_VERSION}")
loupe_precompile(loupe_cli REUSE_FROM loupe_platform)

# `folder` is relative to that of the programs which users start.
function(loupe_program name folder)
  add_executable(${name} ${ARGN})
  cmake_path(APPEND CMAKE_RUNTIME_OUTPUT_DIRECTORY ${folder} OUTPUT_VARIABLE built)
  cmake_path(APPEND CMAKE_INSTALL_BINDIR ${folder} OUTPUT_VARIABLE installed)
  cmake_path(NORMAL_PATH built)
  cmake_path(NORMAL_PATH installed)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${built})
  install(TARGETS ${name} DESTINATION ${installed})
  if(WIN32)
    configure_file(${PROJECT_SOURCE_DIR}/installer/windows/program.rc.in ${name}.rc @ONLY)
    target_sources(${name} PRIVATE ${name}.rc)
    # The stack that other systems give. The manifest is among the resources.
    target_link_options(${name} PRIVATE "$<IF:$<CXX_COMPILER_ID:MSVC>,/STACK:8388608;/MANIFEST:NO,-Wl$<COMMA>--stack=8388608>")
  endif()
endfunction()

loupe_program(tensorloupe-reader ${LOUPE_READER_DIR} reader_main.cpp)
target_link_libraries(tensorloupe-reader PRIVATE loupe_reader)
add_dependencies(loupe_session tensorloupe-reader)

loupe_program(tensorloupe-cli . cli_main.cpp)
target_link_libraries(tensorloupe-cli PRIVATE loupe_cli)

if(LOUPE_WINDOW)
  loupe_program(tensorloupe . WIN32 main.cpp)
  target_link_libraries(tensorloupe PRIVATE loupe_ui CLI11::CLI11)
  loupe_precompile(tensorloupe REUSE_FROM loupe_ui)
  target_compile_definitions(tensorloupe PRIVATE LOUPE_VERSION="${PROJECT_VERSION}")
endif()
