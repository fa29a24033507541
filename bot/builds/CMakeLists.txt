abibot_library(builds abibot::config abibot::digest abibot::formats abibot::model abibot::recipe abibot::sandbox
               abibot::scope abibot::sources abibot::stated abibot::text abibot::version)
