abibot_library(sdk_sources abibot::crate abibot::digest abibot::elf abibot::formats abibot::header abibot::header_sources
               abibot::image abibot::json abibot::model
               abibot::sandbox abibot::sources abibot::system abibot::text abibot::version nlohmann_json::nlohmann_json
               PkgConfig::archive)
