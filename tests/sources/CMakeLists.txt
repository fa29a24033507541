abibot_test(sources abibot::sandbox abibot::sdk_sources abibot::secrets abibot::sources abibot::system abibot::text)
add_dependencies(test-sources sandbox-child)
