abibot_library(environment abibot::config abibot::sandbox abibot::elf abibot::formats abibot::image abibot::model abibot::oci abibot::python_sources
               abibot::sdk_sources abibot::sources abibot::system abibot::text abibot::version abibot::wheel)
