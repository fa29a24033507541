abibot_test(layout abibot::header abibot::layout abibot::layout_rule abibot::text)
add_dependencies(test-layout abibot-clang)
