abibot_library(header_sources abibot::config abibot::digest abibot::elf abibot::header abibot::sandbox abibot::sources
               abibot::system abibot::text)
