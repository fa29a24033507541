abibot_library(recipe abibot::formats abibot::model abibot::shell abibot::sources abibot::text abibot::version)
