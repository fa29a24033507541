abibot_test(crate abibot::crate abibot::header)
add_dependencies(test-crate abibot-clang)
