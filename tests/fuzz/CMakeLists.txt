abibot_library(fuzz_entries abibot_all nlohmann_json::nlohmann_json)
abibot_entries(abibot_fuzz_entries entries)

# libFuzzer supplies `main`, and needs the coverage that `./dev fuzz` compiles in.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(abibot-fuzz $<TARGET_OBJECTS:abibot_fuzz_entries>)
  target_link_libraries(abibot-fuzz PRIVATE abibot_all)
  target_link_options(abibot-fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_compile_options(abibot_fuzz_entries PRIVATE -O0)
endif()
