abibot_library(wheel abibot::elf abibot::model abibot::sandbox abibot::symbol abibot::system abibot::text
               ${CMAKE_DL_LIBS})
