abibot_library(oci abibot::support abibot::image abibot::sources nlohmann_json::nlohmann_json)
