abibot_library(archive abibot::support abibot::elf PkgConfig::isal)
