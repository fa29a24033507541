find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(CURL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(cereal CONFIG REQUIRED)
find_package(cpprestsdk CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)

find_package(LLVM 19.1 CONFIG REQUIRED HINTS /usr/lib/llvm-19/lib/cmake/llvm)
find_package(Clang CONFIG REQUIRED PATHS ${LLVM_LIBRARY_DIR}/cmake/clang NO_DEFAULT_PATH)

# Clang's front end alone is a fifth of the size of its shared libraries, which hold every back end, and starts sooner.
add_library(clang_frontend INTERFACE)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  # In one program, LLVM's own code would call our instrumented copies of its allocator, which ASan takes for misuse.
  target_link_libraries(clang_frontend INTERFACE clang-cpp LLVM)
else()
  # These are named as files because their targets would bring the shared LLVM along.
  set(parts Frontend Driver Parse Serialization Sema APINotes Edit Analysis ASTMatchers AST Lex Basic Support)
  list(TRANSFORM parts REPLACE ".+" "$<TARGET_FILE:clang\\0>")
  target_link_libraries(clang_frontend INTERFACE ${parts} LLVMFrontendHLSL LLVMFrontendOpenMP LLVMOption
                                                 LLVMProfileData LLVMWindowsDriver)
endif()

pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(cmark REQUIRED IMPORTED_TARGET libcmark-gfm)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(git2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(gumbo REQUIRED IMPORTED_TARGET gumbo)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
