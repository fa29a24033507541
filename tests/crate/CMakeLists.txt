abibot_test(crate abibot::crate abibot::text)
add_dependencies(test-crate abibot-clang)
