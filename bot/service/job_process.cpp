#include "bot/service/job_process.hpp"

#include <array>
#include <csignal>
#include <cstring>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzers/base/sandbox/channel.hpp"
#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr const char* kJobVariable = "ABIBOT_JOB_PROCESS";
constexpr int kStopPollMilliseconds = 100;

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

std::vector<std::string> own_arguments() {
  std::string text = read_file("/proc/self/cmdline");
  text.pop_back();
  const auto words = split(text, '\0');
  return {words.begin(), words.end()};
}

/// A job must not read these again: a file that holds one may be a pipe. It has no use for the database.
std::vector<std::string> job_environment() {
  std::vector<std::string> variables = {std::string(kJobVariable) + "=1"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!matches_any({"ABIBOT_WEBHOOK_SECRET*", "ABIBOT_DATABASE_URL*", "PGPASSWORD=*"}, variable)) {
      variables.emplace_back(variable);
    }
  }
  return variables;
}

/// A running job process, which is killed when it is no longer wanted.
class SpawnedJob {
 public:
  SpawnedJob(int socket, int file) {
    // Copies above the child's numbers, so that placing one cannot overwrite the other.
    const Descriptor own_socket(fcntl(socket, F_DUPFD_CLOEXEC, kInheritedJobFile + 1));
    const Descriptor own_file(fcntl(file, F_DUPFD_CLOEXEC, kInheritedJobFile + 1));
    auto arguments = own_arguments();
    auto environment = job_environment();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, own_socket.get(), Channel::kChildSocket);
    posix_spawn_file_actions_adddup2(&actions, own_file.get(), kInheritedJobFile);
    posix_spawn_file_actions_addclosefrom_np(&actions, kInheritedJobFile + 1);
    // Standard error is the service's log, which has nothing but JSON.
    const int streams = environment_variable("ABIBOT_DEBUG").empty() ? 3 : 2;
    for (int stream = 0; stream < streams; ++stream) {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    }
    // This path stays the running program when an upgrade has replaced its file.
    errno = posix_spawn(&id_, "/proc/self/exe", &actions, nullptr, null_terminated(arguments).data(),
                        null_terminated(environment).data());
    const std::string failure = errno != 0 ? system_error("cannot start a process for the job").what() : "";
    posix_spawn_file_actions_destroy(&actions);
    if (!failure.empty()) throw Error(failure, Error::Kind::unavailable);
  }
  SpawnedJob(const SpawnedJob&) = delete;
  SpawnedJob& operator=(const SpawnedJob&) = delete;
  ~SpawnedJob() { end(); }

  /// Returns the wait status.
  int end() {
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

/// False if the process has neither answered nor died within its grace.
bool await_answer(int socket, const JobProcess& process) {
  std::optional<std::chrono::steady_clock::time_point> deadline;
  for (pollfd wanted{socket, POLLIN, 0}; poll(&wanted, 1, kStopPollMilliseconds) <= 0;) {
    if (!process.stop.stop_requested()) continue;
    if (!deadline) deadline = std::chrono::steady_clock::now() + process.grace;
    if (std::chrono::steady_clock::now() >= *deadline) return false;
  }
  return true;
}

}  // namespace

JobProcessEnd run_job_process(const JobProcess& process) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(system_error("cannot open a socket").what(), Error::Kind::unavailable);
  }
  const Descriptor socket(ends[0]);
  SpawnedJob spawned(Descriptor(ends[1]).get(), process.file);
  try {
    Channel channel(socket.get(), process.grace);
    channel.send(Channel::Type::request, process.request);
    const std::stop_callback tell(process.stop, [&] { shutdown(socket.get(), SHUT_WR); });
    if (!await_answer(socket.get(), process)) return {.death = "did not stop, and was killed"};
    if (auto frame = channel.receive()) return {.answer = std::move(frame->bytes)};
  } catch (const Channel::TimedOut&) {
    return {.death = "froze, and was killed"};
  }
  const int status = spawned.end();
  return {.death = WIFSIGNALED(status) ? fmt::format("crashed ({})", sigdescr_np(WTERMSIG(status)))
                                       : fmt::format("stopped with status {}", WEXITSTATUS(status))};
}

bool is_job_process() {
  return !environment_variable(kJobVariable).empty();
}

void answer_job_request(const std::function<std::string(const std::string&, const std::stop_token&)>& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "abibot-job");
  // A core file would hold the credentials.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  Channel channel(Channel::kChildSocket, std::chrono::nanoseconds::max());
  const auto request = channel.receive();
  if (!request) _exit(2);
  // The service closes its side to say "stop". This thread ends with the process.
  std::stop_source stop;
  std::thread([stop]() mutable {
    pollfd closed{Channel::kChildSocket, POLLRDHUP, 0};
    TEMP_FAILURE_RETRY(poll(&closed, 1, -1));
    stop.request_stop();
  }).detach();
  channel.send(Channel::Type::answer, work(request->bytes, stop.get_token()));
  _exit(0);
}

}  // namespace abibot
