abibot_library(environment abibot::config abibot::digest abibot::elf abibot::formats abibot::image abibot::model
               abibot::oci abibot::python_sources abibot::sandbox abibot::sdk_sources abibot::sources abibot::system
               abibot::text abibot::version abibot::wheel)
