abibot_library(render abibot::model abibot::recipe abibot::text nlohmann_json::nlohmann_json)
target_compile_definitions(abibot_render PRIVATE ABIBOT_VERSION="${PROJECT_VERSION}")
