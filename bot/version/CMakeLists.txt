abibot_library(version abibot::text)
