abibot_test(builds abibot::safety abibot::scope)
add_dependencies(test-builds abibot-parse)
