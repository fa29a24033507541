abibot_library(review_image abibot::config abibot::elf abibot::image abibot::model abibot::oci abibot::text
               abibot::wheel)
