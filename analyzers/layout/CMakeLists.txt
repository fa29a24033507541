abibot_library(layout abibot::support)
