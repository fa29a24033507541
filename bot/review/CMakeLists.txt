abibot_library(review abibot::review_sdk abibot::review_python abibot::review_image abibot::pins abibot::wheel
               abibot::config abibot::sources abibot::version abibot::support)
