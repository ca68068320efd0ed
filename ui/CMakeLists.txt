loupe_layer(ui FOLDER .
  PUBLIC loupe_workspace loupe_resources Qt6::Widgets QCustomPlotQt6::QCustomPlotQt6
  PRIVATE Qt6::PrintSupport $<TARGET_NAME_IF_EXISTS:Qt6::Svg>)
set_target_properties(loupe_ui PROPERTIES AUTOMOC ON)
set_source_files_properties(window/main_window.cpp PROPERTIES COMPILE_DEFINITIONS LOUPE_DATA_DIR="${LOUPE_DATA_DIR}")
set_source_files_properties(common/icons.cpp common/plot.cpp graph/graph_export.cpp
  PROPERTIES COMPILE_DEFINITIONS LOUPE_WITH_SVG=$<TARGET_EXISTS:Qt6::Svg>)
