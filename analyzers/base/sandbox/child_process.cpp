#include "analyzers/base/sandbox/child_process.hpp"

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzers/base/sandbox/channel.hpp"
#include "analyzers/base/sandbox/helpers.hpp"

namespace abibot {
namespace {

std::vector<std::string> child_environment() {
  // Parsers free and allocate small blocks by the million. Long free lists and a heap that grows in large steps save a
  // sixth of their time.
  std::vector<std::string> variables = {
      "GLIBC_TUNABLES=glibc.malloc.tcache_count=2000:glibc.malloc.mxfast=0:glibc.malloc.top_pad=4194304"};
  for (const char* name : {"TMPDIR", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"}) {
    if (const char* value = std::getenv(name)) variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

std::vector<char*> c_strings(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

pid_t spawn_child(const Task& task, int socket, int file_socket) {
  std::vector<std::string> arguments = {helper_program(task.program), task.name, std::to_string(task.limits.memory_mb),
                                        std::to_string(task.files.size())};
  auto environment = child_environment();

  // Copies above the child's numbers, so that placing one cannot overwrite the next.
  const int end = Channel::kFirstFile + static_cast<int>(task.files.size());
  std::vector<Descriptor> inherited;
  for (const int file : {socket, file_socket}) inherited.emplace_back(fcntl(file, F_DUPFD_CLOEXEC, end));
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
  pid_t id = 0;
  const int failure = posix_spawn(&id, arguments[0].c_str(), &actions, nullptr, c_strings(arguments).data(),
                                  c_strings(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    errno = failure;
    throw system_error("cannot start " + arguments[0]);
  }
  return id;
}

void answer_child(const Task& task, Channel& channel, const Channel::Frame& frame) {
  struct NoLongerWanted {};
  const Sink sink = [&](std::string_view piece) {
    if (!piece.empty() && !channel.send(Channel::Type::data, piece)) throw NoLongerWanted{};
  };
  try {
    if (frame.type == Channel::Type::question && task.reply) {
      task.reply(frame.bytes, sink);
    } else if (ByteRange range; frame.type == Channel::Type::want && task.serve && frame.bytes.size() == sizeof range) {
      std::memcpy(&range, frame.bytes.data(), sizeof range);
      task.serve(range, sink);
    } else {
      throw Error("the " + task.name + " reader made a wrong request");
    }
  } catch (const NoLongerWanted&) {
    return;
  }
  channel.send(Channel::Type::data, {});
}

Error death_of(const Task& task, int status) {
  const std::string how = WIFSIGNALED(status) ? fmt::format("crashed ({})", sigdescr_np(WTERMSIG(status)))
                                              : fmt::format("stopped with status {}", WEXITSTATUS(status));
  // SIGKILL comes from outside, as when the machine runs out of memory, and says nothing of the input.
  const bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  return Error(fmt::format("the {} reader {}", task.name, how), killed ? Error::Kind::unavailable : Error::Kind::input);
}

/// The parent's end and the child's.
std::pair<Descriptor, Descriptor> open_socket_pair(int type) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) throw system_error("cannot open a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

ChildProcess::ChildProcess(const Task& task) {
  auto messages = open_socket_pair(SOCK_STREAM);
  auto file_calls = open_socket_pair(SOCK_SEQPACKET);
  socket_ = std::move(messages.first);
  broker_.emplace(std::move(file_calls.first), task.access);
  id_ = spawn_child(task, messages.second.get(), file_calls.second.get());
}

int ChildProcess::stop() {
  int status = 0;
  if (id_ > 0) {
    kill(id_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(std::exchange(id_, 0), &status, 0));
  }
  return status;
}

std::string ChildProcess::run(const Task& task) {
  Channel channel(socket_.get(), task.limits.time);
  const std::stop_callback hang_up(task.stop, [&] { shutdown(socket_.get(), SHUT_RDWR); });
  takes_more_ = false;
  try {
    channel.send(Channel::Type::request, task.request);
    while (auto frame = channel.receive()) {
      if (frame->type == Channel::Type::answer || frame->type == Channel::Type::last_answer) {
        takes_more_ = frame->type == Channel::Type::answer && !task.stop.stop_requested();
        return std::move(frame->bytes);
      }
      if (frame->type == Channel::Type::error && !frame->bytes.empty()) {
        throw Error(frame->bytes.substr(1), static_cast<Error::Kind>(frame->bytes[0] & 7));
      }
      answer_child(task, channel, *frame);
    }
  } catch (const Channel::TimedOut&) {
    throw Error(fmt::format("the {} reader was stopped at its limit of {} s", task.name, task.limits.time.count()),
                Error::Kind::limit);
  }
  if (task.stop.stop_requested()) throw Error("the work was cancelled", Error::Kind::unavailable);
  throw death_of(task, stop());
}

std::string run_task(const Task& task) {
  return ChildProcess(task).run(task);
}

}  // namespace abibot
