abibot_library(service abibot::config abibot::digest abibot::forge abibot::jobs abibot::sandbox abibot::secrets
               abibot::sources abibot::system abibot::text cpprestsdk::cpprest nlohmann_json::nlohmann_json
               OpenSSL::Crypto PkgConfig::pq spdlog::spdlog SQLite::SQLite3 Threads::Threads)
set_source_files_properties(listener.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
abibot_embed(abibot_service app_manifest deploy/github-app-manifest.json)
