# The install rules lay out the bundle. macdeployqt then copies Qt and the other libraries into it.
list(TRANSFORM LOUPE_EXTENSIONS REPLACE ".+" "<string>\\0</string>" OUTPUT_VARIABLE LOUPE_EXTENSION_LIST)
list(JOIN LOUPE_EXTENSION_LIST "" LOUPE_EXTENSION_LIST)
configure_file(${CMAKE_CURRENT_LIST_DIR}/Info.plist.in Info.plist @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/Info.plist DESTINATION TensorLoupe.app/Contents)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/tensorloupe.icns DESTINATION TensorLoupe.app/Contents/Resources)

# volk opens it by name, so no link leads macdeployqt to it.
find_library(MOLTENVK_LIBRARY libMoltenVK.dylib)
if(MOLTENVK_LIBRARY)
  file(REAL_PATH ${MOLTENVK_LIBRARY} moltenvk)
  install(FILES ${moltenvk} DESTINATION ${LOUPE_MODULE_DIR} RENAME libMoltenVK.dylib)
endif()
