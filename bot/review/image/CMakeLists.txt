abibot_library(review_image abibot::support abibot::config abibot::image abibot::oci abibot::version abibot::wheel)
