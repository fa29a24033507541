# A folder is a target: its CMakeLists.txt names what it may include and link, and the .cpp files in it are its sources.

# Every library of the product, for the programs that put them together.
add_library(abibot_all INTERFACE)

# Adds every folder below FOLDER that has a CMakeLists.txt.
function(abibot_add_subdirectories folder)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${folder}/CMakeLists.txt)
  list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH directory)
    add_subdirectory(${directory})
  endforeach()
endfunction()

# Makes TARGET's build fail if its folder includes a header of a library that is not among the other arguments.
function(abibot_check_includes target)
  if(abibot_all IN_LIST ARGN)
    return()
  endif()
  set(folders ${ARGN})
  list(FILTER folders INCLUDE REGEX "^abibot::")
  list(TRANSFORM folders REPLACE ".+" "$<TARGET_PROPERTY:\\0,SOURCE_DIR>")
  list(APPEND folders ${CMAKE_CURRENT_SOURCE_DIR})
  file(GLOB files CONFIGURE_DEPENDS *.cpp *.hpp tasks/*.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${files}" "-DFOLDERS=${folders}" -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${files} ${script}
    COMMENT "Checking the includes of ${target}"
    VERBATIM)
  target_sources(${target} PRIVATE includes.checked)
endfunction()

function(abibot_configure target)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}
                                       PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # Clang 19 finds a deprecated call inside libstdc++ 12's own std::stable_sort.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
                                           $<$<BOOL:${ABIBOT_WERROR}>:-Werror>)
  # Loading shared libraries is much of a child's time. With unused code dropped, it needs only those that it calls.
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(${target} PRIVATE LINKER:--as-needed,--gc-sections)
  target_link_libraries(${target} PRIVATE ${ARGN} PUBLIC fmt::fmt cereal::cereal)
  abibot_check_includes(${target} ${ARGN})
endfunction()

# abibot_library(NAME LINK...) defines the static library abibot::NAME.
function(abibot_library name)
  add_library(abibot_${name} STATIC)
  add_library(abibot::${name} ALIAS abibot_${name})
  set_target_properties(abibot_${name} PROPERTIES EXPORT_NAME ${name})
  abibot_configure(abibot_${name} ${ARGN})
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  if(NOT folder MATCHES "^tests/")
    target_link_libraries(abibot_all INTERFACE abibot_${name})
  endif()
endfunction()

# abibot_program(NAME LINK...) defines bin/NAME.
function(abibot_program name)
  add_executable(${name})
  abibot_configure(${name} ${ARGN})
endfunction()

# Compiles FOLDER/*.cpp into TARGET and writes FOLDER.inc, which has ABIBOT_ENTRY(stem) for each of those files.
function(abibot_entries target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(entries "")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    string(APPEND entries "ABIBOT_ENTRY(${stem})\n")
  endforeach()
  file(CONFIGURE OUTPUT ${folder}.inc CONTENT "${entries}")
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# Writes NAME.inc for TARGET, which is a string literal with the text of FILE, a path from the project's root.
function(abibot_embed target name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  file(READ ${PROJECT_SOURCE_DIR}/${file} text)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# abibot_test(NAME LINK...) defines the GoogleTest program bin/test-NAME.
function(abibot_test name)
  abibot_program(test-${name} abibot::testing GTest::gmock_main ${ARGN})
  target_compile_options(test-${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND test-${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS unit)
  add_dependencies(unit-tests test-${name})
endfunction()
