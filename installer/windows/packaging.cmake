set(CPACK_GENERATOR NSIS ZIP)
set(CPACK_PACKAGE_FILE_NAME TensorLoupe-${PROJECT_VERSION}-windows-x64)
set(CPACK_PACKAGE_INSTALL_DIRECTORY TensorLoupe)
set(CPACK_PACKAGE_INSTALL_REGISTRY_KEY TensorLoupe)
set(CPACK_PACKAGE_EXECUTABLES tensorloupe TensorLoupe)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_NSIS_DISPLAY_NAME TensorLoupe)
set(CPACK_NSIS_PACKAGE_NAME TensorLoupe)
set(CPACK_NSIS_MUI_ICON ${CMAKE_CURRENT_LIST_DIR}/tensorloupe.ico)
set(CPACK_NSIS_MUI_UNIICON ${CPACK_NSIS_MUI_ICON})
set(CPACK_NSIS_INSTALLED_ICON_NAME [[bin\tensorloupe.exe]])
set(CPACK_NSIS_INSTALL_ROOT [[$PROGRAMFILES64]])
set(CPACK_NSIS_ENABLE_UNINSTALL_BEFORE_INSTALL ON)
set(CPACK_NSIS_MANIFEST_DPI_AWARE ON)
if(CMAKE_CROSSCOMPILING)
  set(CPACK_NSIS_DEFINES "Target amd64-unicode") # A 32-bit installer does nothing where there is only 64-bit Wine.
endif()

# The program is offered for these types, and opens those that have no other. It takes none away.
set(CPACK_NSIS_EXTRA_INSTALL_COMMANDS [[
  WriteRegStr SHCTX "Software\Classes\TensorLoupe.File" "" "Tensor file"
  WriteRegStr SHCTX "Software\Classes\TensorLoupe.File\DefaultIcon" "" "$INSTDIR\bin\tensorloupe.exe,0"
  WriteRegStr SHCTX "Software\Classes\TensorLoupe.File\shell\open\command" "" '"$INSTDIR\bin\tensorloupe.exe" -- "%1"'
]])
set(CPACK_NSIS_EXTRA_UNINSTALL_COMMANDS [[
  DeleteRegKey SHCTX "Software\Classes\TensorLoupe.File"
]])
foreach(extension ${LOUPE_EXTENSIONS})
  set(key "SHCTX \"Software\\Classes\\.${extension}\"")
  set(offers "SHCTX \"Software\\Classes\\.${extension}\\OpenWithProgids\"")
  string(APPEND CPACK_NSIS_EXTRA_INSTALL_COMMANDS
    "  WriteRegStr ${offers} TensorLoupe.File \"\"\n  ReadRegStr $0 HKCR \".${extension}\" \"\"\n"
    "  StrCmp $0 \"\" 0 +2\n  WriteRegStr ${key} \"\" TensorLoupe.File\n")
  string(APPEND CPACK_NSIS_EXTRA_UNINSTALL_COMMANDS
    "  DeleteRegValue ${offers} TensorLoupe.File\n  ReadRegStr $0 ${key} \"\"\n"
    "  StrCmp $0 TensorLoupe.File 0 +2\n  DeleteRegValue ${key} \"\"\n")
endforeach()
foreach(commands CPACK_NSIS_EXTRA_INSTALL_COMMANDS CPACK_NSIS_EXTRA_UNINSTALL_COMMANDS)
  string(APPEND ${commands} "  System::Call 'shell32::SHChangeNotify(i 0x8000000, i 0, p 0, p 0)'\n")
endforeach()

# The libraries are linked in or lie beside the programs, so their notices go with them.
if(VCPKG_INSTALLED_DIR)
  install(DIRECTORY ${VCPKG_INSTALLED_DIR}/${VCPKG_TARGET_TRIPLET}/share/ DESTINATION ${LOUPE_DOC_DIR}/notices
          FILES_MATCHING PATTERN copyright)
  if(LOUPE_WINDOW)
    qt_generate_deploy_app_script(TARGET tensorloupe OUTPUT_SCRIPT deploy)
    install(SCRIPT ${deploy})
  endif()
  include(InstallRequiredSystemLibraries)
else()
  install(DIRECTORY $ENV{LOUPE_WINDOWS_PREFIX}/share/notices DESTINATION ${LOUPE_DOC_DIR})
endif()
