abibot_library(elf abibot::support PkgConfig::elf)
