abibot_library(header_render abibot::header abibot::render abibot::support nlohmann_json::nlohmann_json)
