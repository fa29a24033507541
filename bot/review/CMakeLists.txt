abibot_library(review abibot::config abibot::model abibot::oci abibot::pins abibot::python_sources abibot::review_image
               abibot::review_python abibot::review_sdk abibot::sources abibot::system abibot::text abibot::version
               abibot::wheel)
