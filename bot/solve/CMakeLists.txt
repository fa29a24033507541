abibot_library(solve abibot::compare abibot::environment abibot::layout_rule abibot::model abibot::python_sources
               abibot::rules abibot::sdk_sources abibot::sources abibot::system abibot::text abibot::verify
               abibot::wheel)
