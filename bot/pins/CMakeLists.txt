abibot_library(pins abibot::config abibot::digest abibot::model abibot::sandbox abibot::sources abibot::text
               abibot::version)
# toml.cpp compiles toml++ from its headers, because the shared library is built without the syntax of TOML 1.1.
target_include_directories(abibot_pins SYSTEM PRIVATE
                           $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
