abibot_library(crate abibot::header abibot::model abibot::sandbox abibot::text)
