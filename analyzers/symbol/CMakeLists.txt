abibot_library(symbol abibot::model abibot::text LLVMDemangle)
target_include_directories(abibot_symbol SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_source_files_properties(demangle.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
