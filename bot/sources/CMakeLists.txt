abibot_library(sources abibot::config abibot::digest abibot::model abibot::sandbox abibot::secrets abibot::system
               abibot::text CURL::libcurl PkgConfig::git2 PkgConfig::isal)
target_compile_definitions(abibot_sources PRIVATE ABIBOT_VERSION="${PROJECT_VERSION}")
