abibot_library(rules abibot::environment abibot::formats abibot::layout_rule abibot::local_environment abibot::model abibot::text
               abibot::wheel)
