abibot_library(forge abibot::render abibot::sources abibot::support nlohmann_json::nlohmann_json OpenSSL::Crypto)
