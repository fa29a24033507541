abibot_library(verify abibot::config abibot::digest abibot::environment abibot::image abibot::model
               abibot::python_sources abibot::rules abibot::sources abibot::text abibot::wheel)
