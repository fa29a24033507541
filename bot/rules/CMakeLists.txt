abibot_library(rules abibot::config abibot::environment abibot::formats abibot::header abibot::layout_rule
               abibot::local_environment abibot::model abibot::text abibot::version abibot::wheel)
