abibot_test(review abibot::review abibot::render nlohmann_json::nlohmann_json)
