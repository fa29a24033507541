abibot_library(support OpenSSL::Crypto PkgConfig::seccomp Threads::Threads)
target_link_libraries(abibot_support PUBLIC fmt::fmt cereal::cereal)
set_property(SOURCE sandbox.cpp PROPERTY COMPILE_DEFINITIONS ABIBOT_LIBEXECDIR="${CMAKE_INSTALL_FULL_LIBEXECDIR}/abibot")
