abibot_library(model abibot::digest abibot::text)
