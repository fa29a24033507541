abibot_library(sandbox abibot::system abibot::text PkgConfig::seccomp)
