abibot_test(header abibot::header)
add_dependencies(test-header abibot-clang)
