#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <numeric>

#include <fmt/format.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "analyzers/base/sandbox/channel.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/sandbox/sanitized.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// The limit is on data, not on address space, so that mapping a large file to read it is free.
void limit_memory([[maybe_unused]] std::uint64_t megabytes) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
#ifndef ABIBOT_SANITIZED
  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur = data.rlim_max = std::min<rlim_t>(data.rlim_max, megabytes << 20);
  if (setrlimit(RLIMIT_DATA, &data) != 0) throw system_error("cannot limit a parser's memory");
#endif
}

void forbid_network_and_programs() {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
  bool ready = filter != nullptr;
  for (const int call : {SCMP_SYS(socket), SCMP_SYS(connect), SCMP_SYS(io_uring_setup), SCMP_SYS(execve),
                         SCMP_SYS(execveat), SCMP_SYS(ptrace), SCMP_SYS(process_vm_readv), SCMP_SYS(pidfd_getfd)}) {
    ready = ready && seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(EPERM), call, 0) == 0;
  }
  if (!ready || seccomp_load(filter.get()) != 0) {
    throw Error("cannot cut a parser off from the network: the kernel refused a seccomp filter",
                Error::Kind::unavailable);
  }
}

/// The child's end of `Task::serve`.
class ServedBytes {
 public:
  explicit ServedBytes(Channel& channel) : channel_(channel) {}

  Reader open(ByteRange range) {
    while (open_) next_piece();
    channel_.send(Channel::Type::want, {reinterpret_cast<const char*>(&range), sizeof range});
    open_ = true;
    return [this](std::span<char> buffer) {
      if (used_ == piece_.size() && open_) next_piece();
      const auto size = piece_.copy(buffer.data(), buffer.size(), used_);
      used_ += size;
      return size;
    };
  }

 private:
  void next_piece() {
    auto frame = channel_.receive();
    if (!frame) throw Error("the input ended early", Error::Kind::unavailable);
    piece_ = std::move(frame->bytes);
    used_ = 0;
    open_ = !piece_.empty();
  }

  Channel& channel_;
  std::string piece_;
  std::size_t used_ = 0;
  bool open_ = false;
};

Channel::Frame failure_frame(const Error& error) {
  return {Channel::Type::error, static_cast<char>(error.kind()) + std::string(error.what())};
}

Channel::Frame handle_task(std::span<char*> arguments, const std::vector<TaskHandler>& handlers, Channel& channel) {
  const std::string_view name = arguments[1];
  const auto megabytes = parse_unsigned(arguments[2]).value_or(0);
  try {
    limit_memory(megabytes);
    if (std::string_view(arguments[3]) != "1") forbid_network_and_programs();
    const auto handler = std::ranges::find(handlers, name, &TaskHandler::name);
    const auto request = channel.receive();
    if (handler == handlers.end() || !request) throw Error(fmt::format("{} has no task {}", arguments[0], name));
    ServedBytes served(channel);
    TaskInput input{request->bytes, std::vector<int>(parse_unsigned(arguments[4]).value_or(0)),
                    [&](ByteRange range) { return served.open(range); }};
    std::iota(input.files.begin(), input.files.end(), Channel::kChildSocket + 1);
    return {Channel::Type::answer, handler->run(input)};
  } catch (const Error& error) {
    return failure_frame(error);
  } catch (const std::bad_alloc&) {
    return failure_frame(Error(fmt::format("the {} reader was stopped at its limit of {} MB", name, megabytes)));
  } catch (const std::exception& error) {
    return failure_frame(Error(fmt::format("the {} reader failed: {}", name, error.what())));
  }
}

}  // namespace

int serve_task(int argc, char** argv, const std::vector<TaskHandler>& handlers) {
  if (argc != 5) {
    std::fputs("This program is a part of abibot, which starts it when needed.\n", stderr);
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Channel channel(Channel::kChildSocket, std::chrono::nanoseconds::max());
  const auto reply = handle_task({argv, argv + argc}, handlers, channel);
  // The parent may still be sending a range; this makes it stop and listen.
  shutdown(Channel::kChildSocket, SHUT_RD);
  channel.send(reply.type, reply.bytes);
  _exit(0);
}

}  // namespace abibot
