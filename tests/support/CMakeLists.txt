abibot_library(testing abibot::system abibot::text GTest::gmock)
target_compile_definitions(abibot_testing PRIVATE ABIBOT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
