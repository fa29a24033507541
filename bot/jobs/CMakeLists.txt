abibot_library(jobs abibot::commands abibot::config abibot::digest abibot::forge abibot::model abibot::render
               abibot::sandbox abibot::secrets abibot::sources abibot::system abibot::text nlohmann_json::nlohmann_json
               PkgConfig::cmark)
abibot_embed(abibot_jobs workflow_file deploy/workflows/abibot.yml)
target_compile_definitions(abibot_jobs PRIVATE ABIBOT_VERSION="${PROJECT_VERSION}")
