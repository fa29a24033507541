abibot_library(review_sdk abibot::crate abibot::digest abibot::header abibot::header_sources abibot::model
               abibot::review_python abibot::sdk_sources abibot::system abibot::text abibot::version)
