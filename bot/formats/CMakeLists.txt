abibot_library(formats abibot::config abibot::model abibot::secrets abibot::sources abibot::text abibot::version)
# toml.cpp compiles toml++ from its headers, because the shared library is built without the syntax of TOML 1.1.
target_include_directories(abibot_formats SYSTEM PRIVATE
                           $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
