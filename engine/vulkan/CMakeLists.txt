# Compiles shaders/NAME.comp for each of those types to compute in, as a plain and as a mixed build (see convert.glsl),
# and lists the results for shaders.cpp.in.
function(loupe_shader name)
  foreach(type ${ARGN})
    foreach(build PLAIN MIXED)
      set(source ${PROJECT_SOURCE_DIR}/shaders/${name}.comp)
      set(array ${name}_${type}_${build})
      set(words ${CMAKE_CURRENT_BINARY_DIR}/${array}.inc)
      add_custom_command(OUTPUT ${words} DEPENDS ${source} DEPFILE ${words}.d
        COMMAND Vulkan::glslc --target-env=vulkan1.2 -O -Werror -DBUILD_${type} -D${build}
                -mfmt=c -MD -MF ${words}.d -o ${words} ${source})
      list(APPEND SHADER_FILES ${words})
      string(APPEND SHADER_ARRAYS "const std::uint32_t ${array}[] =\n#include \"${array}.inc\"\n;\n")
    endforeach()
    string(APPEND SHADER_LIST "{\"${name}\", \"${type}\", ${name}_${type}_PLAIN, ${name}_${type}_MIXED},\n")
  endforeach()
  foreach(variable SHADER_FILES SHADER_ARRAYS SHADER_LIST)
    set(${variable} "${${variable}}" PARENT_SCOPE)
  endforeach()
endfunction()

foreach(name map reduce scan)
  loupe_shader(${name} float32 float64 int32 int64 uint64)
endforeach()
foreach(name pool product)
  loupe_shader(${name} float32 float64 int64)
endforeach()
loupe_shader(softmax float32 float64)
loupe_shader(indexed float32 int32)
loupe_shader(moments float64)
loupe_shader(histogram float64)
configure_file(shaders.cpp.in shaders.cpp @ONLY)

loupe_layer(vulkan FOLDER . SOURCES ${CMAKE_CURRENT_BINARY_DIR}/shaders.cpp ${SHADER_FILES}
  PUBLIC loupe_kernel
  PRIVATE loupe_volk)
