abibot_library(review_python abibot::review_image abibot::review_layout abibot::python_sources abibot::wheel abibot::elf
               abibot::sources abibot::config abibot::version abibot::support)
