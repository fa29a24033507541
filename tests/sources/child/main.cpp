// A parser that misbehaves on request, for the tests of the sandbox.

#include <csignal>
#include <cstdlib>
#include <future>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"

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

/// The request is a verb and a path or two.
std::string files(const TaskInput& input) {
  const auto words = abibot::split(input.request, ' ');
  const std::string path(words.at(1));
  const std::string other(words.back());
  if (words[0] == "read") return std::async(std::launch::async, [&] { return abibot::read_file(path); }).get();
  if (words[0] == "list") return std::to_string(std::distance(std::filesystem::recursive_directory_iterator(path), {}));
  const int result = words[0] == "write"      ? open(path.c_str(), O_WRONLY | O_CREAT, 0600)
                     : words[0] == "empty"    ? open(path.c_str(), O_RDONLY | O_TRUNC)
                     : words[0] == "truncate" ? truncate(path.c_str(), 0)
                     : words[0] == "chmod"    ? chmod(path.c_str(), 0)
                     : words[0] == "remove"   ? unlink(path.c_str())
                     : words[0] == "mkdir"    ? mkdir(path.c_str(), 0700)
                     : words[0] == "rename"   ? rename(path.c_str(), other.c_str())
                     : words[0] == "link"     ? link(path.c_str(), other.c_str())
                                              : symlink(path.c_str(), other.c_str());
  return result < 0 ? "refused" : "done";
}

std::string spool(const TaskInput& input) {
  const auto file = abibot::open_spool();
  abibot::write_all(file.get(), input.request);
  return std::to_string(abibot::size_of(file.get()));
}

/// How many requests this process has had. The request `crash` ends it.
std::string count(const TaskInput& input) {
  static int requests = 0;
  return input.request == "crash" ? crash(input) : std::to_string(++requests);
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
                             {"count", count},
                             {"grow", grow},
                             {"socket", open_socket},
                             {"program", run_program},
                             {"environment", environment},
                             {"refuse", refuse},
                             {"files", files},
                             {"spool", spool},
                             {"second_word", second_word}});
}
