abibot_test(layout abibot::header abibot::layout abibot::review_layout abibot::text)
add_dependencies(test-layout abibot-clang)
