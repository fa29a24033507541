abibot_library(forge abibot::digest abibot::json abibot::model abibot::sandbox abibot::secrets abibot::sources
               abibot::system abibot::text nlohmann_json::nlohmann_json OpenSSL::Crypto)
