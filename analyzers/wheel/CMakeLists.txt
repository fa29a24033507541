abibot_library(wheel abibot::support abibot::elf abibot::symbol ${CMAKE_DL_LIBS})
