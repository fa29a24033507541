abibot_library(image abibot::support abibot::archive abibot::elf abibot::wheel nlohmann_json::nlohmann_json
               PkgConfig::archive PkgConfig::isal PkgConfig::zstd)
