abibot_library(scope abibot::config abibot::text)
