abibot_test(review abibot::render abibot::review abibot::text nlohmann_json::nlohmann_json)
