abibot_library(commands abibot::builds abibot::compare abibot::config abibot::environment abibot::local_environment
               abibot::model abibot::oci abibot::rules abibot::safety abibot::solve abibot::sources abibot::symbol
               abibot::system abibot::text abibot::updates abibot::wheel)
