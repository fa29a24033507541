find_package(GTest CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
# Debian's own interpreter, which sees Debian's Python packages.
find_program(ABIBOT_PYTHON python3 HINTS /usr/bin REQUIRED)

add_custom_target(unit-tests)
abibot_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})

# Two headers that define one name would pass the linker, which keeps either. Side by side they do not compile.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ../include/*.hpp ../analyzers/*.hpp ../bot/*.hpp)
list(FILTER headers EXCLUDE REGEX /clang/)
list(TRANSFORM headers PREPEND --include=)
add_test(NAME unique-names WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I. -Iinclude ${headers} -x c++ /dev/null)

add_test(NAME e2e COMMAND ${ABIBOT_PYTHON} -m pytest -q -n 3 --dist loadfile tests/e2e WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(e2e PROPERTIES ENVIRONMENT ABIBOT=$<TARGET_FILE:abibot> TIMEOUT 1800 COST 1000)
