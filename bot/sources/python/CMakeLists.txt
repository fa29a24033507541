abibot_library(python_sources abibot::archive abibot::config abibot::digest abibot::elf abibot::json abibot::model
               abibot::sandbox abibot::sources abibot::system abibot::text abibot::version PkgConfig::gumbo
               nlohmann_json::nlohmann_json)
