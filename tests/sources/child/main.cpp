// A parser that misbehaves on request, for the tests of the sandbox.

#include <csignal>
#include <cstdlib>

#include <sys/socket.h>
#include <unistd.h>

#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"

namespace {

using abibot::TaskInput;

std::string crash(const TaskInput& /*input*/) {
  std::signal(SIGSEGV, SIG_DFL);
  std::raise(SIGSEGV);
  return {};
}

std::string hang(const TaskInput& /*input*/) {
  for (;;) pause();
}

std::string environment(const TaskInput& input) {
  const char* value = std::getenv(std::string(input.request).c_str());
  return value != nullptr ? value : "unset";
}

std::string second_word(const TaskInput& input) {
  std::string bytes;
  input.data({0, 4});
  abibot::drain(input.data({4, 3}), [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

std::string refuse(const TaskInput& input) {
  throw abibot::Error(std::string(input.request), abibot::Error::Kind::absent);
}

}  // namespace

int main(int argc, char** argv) {
  const auto grow = [](const TaskInput& /*input*/) { return std::string(std::size_t{200} << 20, 'x'); };
  const auto open_socket = [](const TaskInput& /*input*/) {
    return socket(AF_INET, SOCK_STREAM, 0) < 0 ? "refused" : "opened";
  };
  const auto run_program = [](const TaskInput& /*input*/) {
    return execl("/bin/true", "true", nullptr) < 0 ? "refused" : "";
  };
  return abibot::serve_task(argc, argv,
                            {{"crash", crash},
                             {"hang", hang},
                             {"grow", grow},
                             {"socket", open_socket},
                             {"program", run_program},
                             {"environment", environment},
                             {"refuse", refuse},
                             {"second_word", second_word}});
}
