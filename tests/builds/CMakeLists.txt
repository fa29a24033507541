abibot_test(builds abibot::builds abibot::recipe abibot::safety abibot::scope abibot::stated abibot::text
            nlohmann_json::nlohmann_json)
add_dependencies(test-builds abibot-parse)
