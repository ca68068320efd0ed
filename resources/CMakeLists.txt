file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} icons/*.svg colour-maps/*.txt style.qss)
add_library(loupe_resources OBJECT)
target_link_libraries(loupe_resources PRIVATE Qt6::Core)
qt_add_resources(loupe_resources embedded PREFIX / FILES ${embedded})
qt_add_resources(loupe_resources notices PREFIX / BASE ${PROJECT_BINARY_DIR} FILES ${PROJECT_BINARY_DIR}/notices.txt)
if(NOT TARGET Qt6::Svg) # The icons are then drawn beforehand.
  find_program(RSVG_CONVERT rsvg-convert REQUIRED)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/icons)
  list(FILTER embedded INCLUDE REGEX svg$)
  foreach(drawing ${embedded})
    string(REPLACE .svg .png picture ${drawing})
    list(APPEND pictures ${CMAKE_CURRENT_BINARY_DIR}/${picture})
    add_custom_command(OUTPUT ${picture} DEPENDS ${drawing}
      COMMAND ${RSVG_CONVERT} --width 192 --output ${picture} ${CMAKE_CURRENT_SOURCE_DIR}/${drawing})
  endforeach()
  qt_add_resources(loupe_resources pictures PREFIX / BASE ${CMAKE_CURRENT_BINARY_DIR} FILES ${pictures})
endif()
# Nothing refers to resources by symbol, so a linker would drop them from an archive.
target_link_libraries(loupe_resources INTERFACE $<TARGET_OBJECTS:loupe_resources>)

# The engine reads by path, so the samples are files, at the same place relative to bin/ built and installed.
cmake_path(SET installed_data NORMALIZE ${CMAKE_INSTALL_BINDIR}/${LOUPE_DATA_DIR})
file(GLOB checkpoints RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/samples samples/diverging-run/*)
foreach(sample sample.pt shapes.onnx triangle.png ${checkpoints})
  cmake_path(GET sample PARENT_PATH folder)
  configure_file(samples/${sample} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${LOUPE_DATA_DIR}/${sample} COPYONLY)
  install(FILES samples/${sample} DESTINATION ${installed_data}/${folder})
endforeach()
