# What `cmake --install` installs and `cpack -G DEB` packs. The tree works under any prefix, and may be moved.

include(CMakePackageConfigHelpers)

set(helper_folder ${CMAKE_INSTALL_LIBEXECDIR}/abibot)
set(library_folder ${CMAKE_INSTALL_LIBDIR}/abibot)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/abibot)

# The programs.

set(helpers abibot-clang abibot-fetch abibot-parse)
install(TARGETS abibot)
install(TARGETS ${helpers} DESTINATION ${helper_folder})

# A release names the repository that publishes it, for `abibot init --workflow`.
install(CODE "set(origin \"${helper_folder}/origin\")")
install(CODE [[
  if(NOT "$ENV{ABIBOT_REPOSITORY}" STREQUAL "")
    file(WRITE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${origin}" "$ENV{ABIBOT_REPOSITORY}")
  endif()
]])

add_library(abibot_helper_folder STATIC cmake/helper_folder.cpp)
target_compile_definitions(abibot_helper_folder PRIVATE ABIBOT_HELPER_FOLDER="${CMAKE_INSTALL_FULL_LIBEXECDIR}/abibot")
target_link_libraries(abibot_sandbox PRIVATE $<BUILD_INTERFACE:abibot_helper_folder>)

# What the program says of itself, and what an operator copies.

add_custom_command(
  OUTPUT abibot.1.gz abibot.bash abibot.fish
  COMMAND abibot manual > abibot.1
  COMMAND gzip --best --force --no-name abibot.1
  COMMAND abibot completion bash > abibot.bash
  COMMAND abibot completion fish > abibot.fish
  DEPENDS abibot)
add_custom_target(installable ALL DEPENDS abibot.1.gz)
add_dependencies(installable ${helpers})
install(FILES ${PROJECT_BINARY_DIR}/abibot.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/abibot.bash RENAME abibot
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_BINARY_DIR}/abibot.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

install(FILES deploy/systemd/abibot.service DESTINATION lib/systemd/system)
install(DIRECTORY config/ deploy/nginx DESTINATION ${CMAKE_INSTALL_DATADIR}/abibot)
install(DIRECTORY docs/ TYPE DOC)

# The analyzers, for find_package(abibot).

set(analyzers_folder ${PROJECT_SOURCE_DIR}/analyzers)
set(analyzers "")
get_target_property(libraries abibot_all INTERFACE_LINK_LIBRARIES)
list(FILTER libraries INCLUDE REGEX "^abibot_")
foreach(library IN LISTS libraries)
  get_target_property(folder ${library} SOURCE_DIR)
  cmake_path(IS_PREFIX analyzers_folder ${folder} is_analyzer)
  if(is_analyzer)
    list(APPEND analyzers ${library})
    target_compile_features(${library} INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
  endif()
endforeach()

add_dependencies(installable ${analyzers})
add_library(abibot_analyzers INTERFACE)
set_target_properties(abibot_analyzers PROPERTIES EXPORT_NAME analyzers)
target_link_libraries(abibot_analyzers INTERFACE ${analyzers})
install(TARGETS abibot_analyzers ${analyzers} EXPORT abibotTargets ARCHIVE DESTINATION ${library_folder}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${CMAKE_INSTALL_INCLUDEDIR}/abibot/modules)
install(EXPORT abibotTargets NAMESPACE abibot:: DESTINATION ${package_folder})
install(DIRECTORY include/abibot TYPE INCLUDE)
install(DIRECTORY analyzers DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/abibot/modules
        FILES_MATCHING PATTERN *.hpp PATTERN clang EXCLUDE)
# This one small library spares a user of the analyzers all of LLVM's development files.
install(FILES $<TARGET_FILE:LLVMDemangle> DESTINATION ${library_folder})

configure_package_config_file(cmake/abibotConfig.cmake.in package/abibotConfig.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS helper_folder library_folder)
write_basic_package_version_file(package/abibotConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/abibotConfig.cmake ${PROJECT_BINARY_DIR}/package/abibotConfigVersion.cmake
              cmake/helper_folder.cpp DESTINATION ${package_folder})

# What deploy/package/portable.py adds to the archive and the wheel.

add_library(abibot-glibc SHARED deploy/package/newer_glibc.cpp)
target_link_options(abibot-glibc PRIVATE LINKER:--as-needed)
add_dependencies(installable abibot-glibc)

# The Debian package.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The abibot maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "abibot says whether an SDK, the crate that wraps it, prebuilt wheels and a\nbase image still fit together.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Headers are read against the system's own and Clang's.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "ca-certificates, libc6-dev, libclang-common-${LLVM_VERSION_MAJOR}-dev, libstdc++-12-dev | libstdc++-dev")
# What abibotConfig.cmake looks for.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS libarchive-dev libcereal-dev libelf-dev libfmt-dev libisal-dev
       libseccomp-dev libssl-dev libzstd-dev nlohmann-json3-dev pkgconf)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS nginx)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
