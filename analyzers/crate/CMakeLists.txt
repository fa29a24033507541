abibot_library(crate abibot::header abibot::support)
