abibot_library(text)
