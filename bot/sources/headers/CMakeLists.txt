abibot_library(header_sources abibot::header abibot::sources abibot::support)
