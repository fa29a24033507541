abibot_library(elf abibot::digest abibot::system abibot::text PkgConfig::elf)
