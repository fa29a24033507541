abibot_library(config abibot::model abibot::sandbox abibot::secrets abibot::system abibot::text abibot::version
               yaml-cpp)

set(catalogue_file ${PROJECT_SOURCE_DIR}/config/libraries.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalogue_file})
file(READ ${catalogue_file} catalogue)
file(CONFIGURE OUTPUT catalogue.inc CONTENT "R\"catalogue(@catalogue@)catalogue\"\n" @ONLY)
target_include_directories(abibot_config PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
