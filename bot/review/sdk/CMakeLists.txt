abibot_library(review_sdk abibot::review_python abibot::sdk_sources abibot::header_sources abibot::header abibot::crate
               abibot::elf abibot::version abibot::support)
