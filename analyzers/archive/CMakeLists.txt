abibot_library(archive abibot::elf abibot::sandbox abibot::system abibot::text PkgConfig::isal)
