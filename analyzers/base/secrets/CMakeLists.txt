abibot_library(secrets abibot::text nlohmann_json::nlohmann_json)
