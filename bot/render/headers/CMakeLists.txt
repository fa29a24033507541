abibot_library(header_render abibot::digest abibot::header abibot::render abibot::text nlohmann_json::nlohmann_json)
