abibot_library(support OpenSSL::Crypto PkgConfig::seccomp Threads::Threads)
target_link_libraries(abibot_support PUBLIC fmt::fmt cereal::cereal)
