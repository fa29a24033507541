abibot_library(stale abibot::review abibot::review_sdk abibot::review_python abibot::review_image abibot::pins
               abibot::version abibot::support)
