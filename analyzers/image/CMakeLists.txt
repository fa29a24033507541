abibot_library(image abibot::archive abibot::digest abibot::elf abibot::json abibot::model abibot::sandbox
               abibot::system abibot::text abibot::wheel nlohmann_json::nlohmann_json PkgConfig::archive PkgConfig::isal
               PkgConfig::zstd)
