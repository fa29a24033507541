abibot_test(version abibot::text abibot::version)
target_compile_definitions(test-version PRIVATE ABIBOT_PYTHON="${ABIBOT_PYTHON}")
