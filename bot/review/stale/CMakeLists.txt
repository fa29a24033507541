abibot_library(stale abibot::model abibot::review abibot::review_python abibot::review_sdk abibot::sources
               abibot::system abibot::text abibot::version)
