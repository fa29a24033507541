abibot_library(review_python abibot::elf abibot::model abibot::python_sources abibot::review_image abibot::review_layout
               abibot::sources abibot::system abibot::text abibot::version abibot::wheel)
