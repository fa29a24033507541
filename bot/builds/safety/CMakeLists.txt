abibot_library(safety abibot::config abibot::model abibot::sandbox abibot::scope abibot::sources abibot::text)
