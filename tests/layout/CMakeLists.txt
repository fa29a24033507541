abibot_test(layout abibot::layout abibot::review_layout abibot::header abibot::version)
add_dependencies(test-layout abibot-clang)
