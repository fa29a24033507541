abibot_library(layout abibot::header abibot::support)
