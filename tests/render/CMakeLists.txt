abibot_test(render abibot::render abibot::text nlohmann_json::nlohmann_json)
