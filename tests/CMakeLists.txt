find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
# Debian's own interpreter, which sees Debian's Python packages.
find_program(ABIBOT_PYTHON python3 HINTS /usr/bin REQUIRED)

abibot_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME e2e COMMAND ${ABIBOT_PYTHON} -m pytest -q -n 3 --dist loadfile tests/e2e WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(e2e PROPERTIES ENVIRONMENT ABIBOT=$<TARGET_FILE:abibot> TIMEOUT 1800 COST 1000)
