abibot_program(abibot abibot_all CLI11::CLI11 nlohmann_json::nlohmann_json)
abibot_entries(abibot commands)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                COMPILE_DEFINITIONS ABIBOT_VERSION="${PROJECT_VERSION}")
