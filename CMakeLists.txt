cmake_minimum_required(VERSION 3.25)
project(abibot VERSION 0.1.0 DESCRIPTION "ABI review for pull requests that move version pins" LANGUAGES C CXX)

option(ABIBOT_WERROR "Treat warnings as errors" OFF)
option(CMAKE_UNITY_BUILD "Compile each folder as one translation unit" ON)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A library is compiled without waiting for those that it links.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# In a unity build each folder is one translation unit, so adding a file never regroups the others.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/modules.cmake)

abibot_add_subdirectories(analyzers)
abibot_add_subdirectories(bot)
include(cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
