abibot_library(layout_rule abibot::elf abibot::header abibot::header_sources abibot::layout abibot::model
               abibot::python_sources abibot::sources abibot::system abibot::text abibot::version abibot::wheel)
