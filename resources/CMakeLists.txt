file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} icons/*.svg colour-maps/*.txt style.qss)
add_library(loupe_resources OBJECT)
target_link_libraries(loupe_resources PRIVATE Qt6::Core)
qt_add_resources(loupe_resources embedded PREFIX / FILES ${embedded})
# Nothing refers to resources by symbol, so a linker would drop them from an archive.
target_link_libraries(loupe_resources INTERFACE $<TARGET_OBJECTS:loupe_resources>)

# The engine reads by path, so the sample is a file, at the same place relative to bin/ built and installed.
configure_file(samples/sample.pt ${PROJECT_BINARY_DIR}/share/tensorloupe/sample.pt COPYONLY)
install(FILES samples/sample.pt DESTINATION share/tensorloupe)
