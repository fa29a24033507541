abibot_library(layout abibot::header abibot::model abibot::text)
