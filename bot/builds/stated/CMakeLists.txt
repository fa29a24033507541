abibot_library(stated abibot::config abibot::formats abibot::scope abibot::shell abibot::text)
