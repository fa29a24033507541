abibot_library(shell abibot::formats abibot::text)
