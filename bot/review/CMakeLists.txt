abibot_library(review abibot::builds abibot::config abibot::model abibot::oci abibot::python_sources
               abibot::review_image abibot::review_python abibot::review_sdk abibot::sources abibot::system abibot::text
               abibot::version abibot::wheel)
