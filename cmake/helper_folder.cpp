// find_package(abibot) compiles this file anew, so that a program which links the analyzers finds their helper programs
// wherever the installation was put.

namespace abibot {

const char* installed_helper_folder() {
  return ABIBOT_HELPER_FOLDER;
}

}  // namespace abibot
