abibot_library(updates abibot::compare abibot::environment abibot::formats abibot::model abibot::rules abibot::solve
               abibot::system abibot::text abibot::version)
