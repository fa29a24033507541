abibot_library(header_sources abibot::config abibot::digest abibot::header abibot::sources abibot::text)
