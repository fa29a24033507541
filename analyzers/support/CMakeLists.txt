abibot_library(support nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::seccomp Threads::Threads)
target_link_libraries(abibot_support PUBLIC fmt::fmt cereal::cereal)
