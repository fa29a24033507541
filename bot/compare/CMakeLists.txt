abibot_library(compare abibot::builds abibot::config abibot::environment abibot::model abibot::rules abibot::safety
               abibot::sdk_sources abibot::sources abibot::system abibot::text abibot::verify abibot::version
               abibot::wheel)
