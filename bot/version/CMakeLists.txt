abibot_library(version abibot::support)
