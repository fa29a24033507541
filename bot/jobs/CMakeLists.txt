abibot_library(jobs abibot::config abibot::digest abibot::forge abibot::model abibot::render abibot::review
               abibot::sandbox abibot::secrets abibot::sources abibot::stale abibot::system abibot::text
               nlohmann_json::nlohmann_json PkgConfig::cmark)
abibot_embed(abibot_jobs workflow_file deploy/workflows/abibot.yml)
