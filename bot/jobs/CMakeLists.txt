abibot_library(jobs abibot::config abibot::forge abibot::render abibot::review abibot::sources abibot::stale
               abibot::support nlohmann_json::nlohmann_json)
