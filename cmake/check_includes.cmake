# Fails if one of FILES includes a header of the project from a folder that is not among FOLDERS.

cmake_minimum_required(VERSION 3.25)

foreach(file IN LISTS FILES)
  file(STRINGS ${file} lines REGEX "^#include \"(analyzers|bot|tests)/")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^#include \"(.*)/[^/]*\".*" "\\1" folder "${line}")
    if(NOT "${ROOT}/${folder}" IN_LIST FOLDERS)
      message(SEND_ERROR "${file} includes a header of ${folder}, whose library its CMakeLists.txt does not name")
    endif()
  endforeach()
endforeach()
