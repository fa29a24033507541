abibot_library(python_sources abibot::support abibot::archive abibot::elf abibot::sources abibot::version PkgConfig::gumbo
               nlohmann_json::nlohmann_json)
