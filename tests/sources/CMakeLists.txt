abibot_test(sources abibot::sources abibot::sdk_sources)
add_dependencies(test-sources sandbox-child)
