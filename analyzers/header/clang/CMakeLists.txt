abibot_program(abibot-clang abibot::crate abibot::header abibot::sandbox abibot::text clang_frontend)
abibot_entries(abibot-clang tasks)
target_include_directories(abibot-clang SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS}
                           $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
