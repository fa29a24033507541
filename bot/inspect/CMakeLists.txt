abibot_library(inspect abibot::archive abibot::elf abibot::model abibot::oci abibot::python_sources abibot::review_image
               abibot::review_layout abibot::review_python abibot::sandbox abibot::sources abibot::system abibot::text
               abibot::wheel)
