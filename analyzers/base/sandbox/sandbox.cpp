#include "analyzers/base/sandbox/sandbox.hpp"

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzers/base/sandbox/channel.hpp"
#include "analyzers/base/system/files.hpp"

namespace abibot {

/// Defined in cmake/helper_folder.cpp.
const char* installed_helper_folder();

namespace {

std::string find_child_program(const std::string& name) {
  std::error_code unknown;
  const auto own = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
  const char* chosen = std::getenv("ABIBOT_LIBEXEC");
  for (const std::filesystem::path& folder :
       {chosen != nullptr ? std::filesystem::path(chosen) : own, own / "../libexec/abibot",
        std::filesystem::path(installed_helper_folder())}) {
    if (access((folder / name).c_str(), X_OK) == 0) return folder / name;
  }
  throw Error(fmt::format("cannot find the program {} beside abibot or in {}; set ABIBOT_LIBEXEC to its folder", name,
                          installed_helper_folder()),
              Error::Kind::unavailable);
}

/// A proxy's address can hold a password, so only a child that may use the network gets it.
std::vector<std::string> child_environment(bool network) {
  std::vector<const char*> names = {"TMPDIR", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"};
  if (network) {
    names.insert(names.end(), {"http_proxy", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY", "SSL_CERT_FILE"});
  }
  std::vector<std::string> variables;
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

std::vector<char*> c_strings(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

/// A running child, which is killed when it is no longer wanted.
class Child {
 public:
  Child(const Task& task, int socket) {
    std::vector<std::string> arguments = {find_child_program(task.program), task.name,
                                          std::to_string(task.limits.memory_mb), task.limits.network ? "1" : "0",
                                          std::to_string(task.files.size())};
    auto environment = child_environment(task.limits.network);

    // Copies above the child's numbers, so that placing one cannot overwrite the next.
    const int end = Channel::kChildSocket + 1 + static_cast<int>(task.files.size());
    std::vector<Descriptor> inherited;
    inherited.emplace_back(fcntl(socket, F_DUPFD_CLOEXEC, end));
    for (const int file : task.files) inherited.emplace_back(fcntl(file, F_DUPFD_CLOEXEC, end));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int number = Channel::kChildSocket;
    for (const auto& file : inherited) posix_spawn_file_actions_adddup2(&actions, file.get(), number++);
    posix_spawn_file_actions_addclosefrom_np(&actions, end);
    const int streams = std::getenv("ABIBOT_DEBUG") != nullptr ? 2 : 3;
    for (int stream = 0; stream < streams; ++stream) {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    }
    const int failure = posix_spawn(&id_, arguments[0].c_str(), &actions, nullptr, c_strings(arguments).data(),
                                    c_strings(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
      errno = failure;
      throw system_error("cannot start " + arguments[0]);
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(); }

  /// Returns the wait status.
  int stop() {
    int status = 0;
    if (id_ > 0) {
      kill(id_, SIGKILL);
      TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
      id_ = 0;
    }
    return status;
  }

 private:
  pid_t id_ = 0;
};

void send_range(const Task& task, Channel& channel, std::string_view wanted) {
  struct NoLongerWanted {};
  ByteRange range;
  if (!task.serve || wanted.size() != sizeof range) throw Error("the " + task.name + " reader made a wrong request");
  std::memcpy(&range, wanted.data(), sizeof range);
  try {
    task.serve(range, [&](std::string_view piece) {
      if (!piece.empty() && !channel.send(Channel::Type::data, piece)) throw NoLongerWanted{};
    });
  } catch (const NoLongerWanted&) {
    return;
  }
  channel.send(Channel::Type::data, {});
}

Error death_of(const Task& task, int status) {
  const std::string how = WIFSIGNALED(status) ? fmt::format("crashed ({})", sigdescr_np(WTERMSIG(status)))
                                              : fmt::format("stopped with status {}", WEXITSTATUS(status));
  return Error(fmt::format("the {} reader {}", task.name, how));
}

}  // namespace

std::string run_task(const Task& task) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw system_error("cannot open a socket");
  const Descriptor socket(ends[0]);
  Child child(task, Descriptor(ends[1]).get());
  Channel channel(socket.get(), task.limits.time);
  const std::stop_callback hang_up(task.stop, [&] { shutdown(socket.get(), SHUT_RDWR); });
  try {
    channel.send(Channel::Type::request, task.request);
    while (auto frame = channel.receive()) {
      if (frame->type == Channel::Type::answer) return std::move(frame->bytes);
      if (frame->type == Channel::Type::error && !frame->bytes.empty()) {
        throw Error(frame->bytes.substr(1), static_cast<Error::Kind>(frame->bytes[0] & 7));
      }
      send_range(task, channel, frame->bytes);
    }
  } catch (const Channel::TimedOut&) {
    throw Error(fmt::format("the {} reader was stopped at its limit of {} s", task.name, task.limits.time.count()),
                Error::Kind::unavailable);
  }
  if (task.stop.stop_requested()) throw Error("the work was cancelled", Error::Kind::unavailable);
  throw death_of(task, child.stop());
}

}  // namespace abibot
