# Writes bundled_lessons.inc, which has the text of resources/lessons, so that the command line has them without Qt.
file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/lessons/*.lesson)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lessons})
set(calls "")
foreach(lesson ${lessons})
  get_filename_component(name ${lesson} NAME_WE)
  string(REGEX REPLACE "^[0-9]+-" "" name ${name}) # The number only sets the order.
  file(READ ${lesson} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped ${hex})
  string(REPLACE "\\x0a" "\\n\"\n\"" escaped ${escaped}) # MSVC limits the length of one literal.
  string(APPEND calls "add(\"${name}\", \"${escaped}\");\n")
endforeach()
file(CONFIGURE OUTPUT generated/bundled_lessons.inc CONTENT "@calls@" @ONLY)
target_include_directories(loupe_lessons PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
