abibot_library(header abibot::sandbox abibot::system abibot::text)
set_property(SOURCE system_headers.cpp PROPERTY COMPILE_DEFINITIONS
             ABIBOT_CLANG_HEADERS="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include")
