abibot_library(sdk_sources abibot::sources abibot::version abibot::crate abibot::support nlohmann_json::nlohmann_json
               PkgConfig::archive)
