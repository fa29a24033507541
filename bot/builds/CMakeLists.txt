abibot_library(builds abibot::config abibot::digest abibot::formats abibot::model abibot::recipe abibot::sandbox
               abibot::sources abibot::text abibot::version)
