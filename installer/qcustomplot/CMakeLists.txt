# QCustomPlot comes as one source file with no build of its own. SOURCE is its folder.
cmake_minimum_required(VERSION 3.22)
project(QCustomPlot LANGUAGES CXX)

find_package(Qt6 REQUIRED COMPONENTS Widgets PrintSupport)
add_library(qcustomplot STATIC ${SOURCE}/qcustomplot.cpp ${SOURCE}/qcustomplot.h)
set_target_properties(qcustomplot PROPERTIES AUTOMOC ON)
target_link_libraries(qcustomplot PRIVATE Qt6::Widgets Qt6::PrintSupport)
install(TARGETS qcustomplot)
install(FILES ${SOURCE}/qcustomplot.h TYPE INCLUDE)
