abibot_test(header abibot::header abibot::text)
add_dependencies(test-header abibot-clang)
