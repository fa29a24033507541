abibot_library(inspect abibot::support abibot::elf abibot::wheel abibot::image abibot::oci abibot::python_sources
               abibot::review_layout abibot::review_python abibot::version)
