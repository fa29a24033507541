abibot_library(review_layout abibot::layout abibot::header_sources abibot::header abibot::wheel abibot::elf
               abibot::python_sources abibot::sources abibot::version abibot::config abibot::support)
