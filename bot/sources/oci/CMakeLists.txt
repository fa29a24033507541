abibot_library(oci abibot::digest abibot::elf abibot::image abibot::sandbox abibot::secrets abibot::sources
               abibot::system abibot::text nlohmann_json::nlohmann_json)
