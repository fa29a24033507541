abibot_library(json abibot::text nlohmann_json::nlohmann_json)
