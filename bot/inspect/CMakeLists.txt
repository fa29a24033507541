abibot_library(inspect abibot::support abibot::archive abibot::elf abibot::wheel abibot::image abibot::oci abibot::python_sources
               abibot::review_image abibot::review_layout abibot::review_python abibot::version)
