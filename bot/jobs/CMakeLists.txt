abibot_library(jobs abibot::config abibot::forge abibot::render abibot::sources abibot::support
               nlohmann_json::nlohmann_json)
