file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} icons/*.svg colour-maps/*.txt style.qss)
add_library(loupe_resources OBJECT)
target_link_libraries(loupe_resources PRIVATE Qt6::Core)
qt_add_resources(loupe_resources embedded PREFIX / FILES ${embedded})
# Nothing refers to resources by symbol, so a linker would drop them from an archive.
target_link_libraries(loupe_resources INTERFACE $<TARGET_OBJECTS:loupe_resources>)

# The engine reads by path, so the samples are files, at the same place relative to bin/ built and installed.
foreach(sample sample.pt shapes.onnx triangle.png)
  configure_file(samples/${sample} ${PROJECT_BINARY_DIR}/share/tensorloupe/${sample} COPYONLY)
  install(FILES samples/${sample} DESTINATION share/tensorloupe)
endforeach()
