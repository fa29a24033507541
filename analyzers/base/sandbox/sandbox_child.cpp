#include <algorithm>
#include <csignal>
#include <cstdio>
#include <numeric>

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "analyzers/base/sandbox/channel.hpp"
#include "analyzers/base/sandbox/confinement.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// The child's end of `Task::serve` and `Task::reply`.
class ServedBytes {
 public:
  explicit ServedBytes(Channel& channel) : channel_(channel) {}

  Reader open(Channel::Type type, std::string_view request, std::uint64_t length = ByteRange::kToEnd) {
    while (open_) next_piece();
    length_ = length;
    channel_.send(type, request);
    open_ = true;
    return [this](std::span<char> buffer) {
      if (used_ == piece_.size() && open_) next_piece();
      const auto size = piece_.copy(buffer.data(), buffer.size(), used_);
      used_ += size;
      return size;
    };
  }

  /// Reads on to the end of the open range, if that was asked for with a length of at most `most`. True if none is
  /// open.
  bool skip_rest(std::uint64_t most) {
    while (open_ && length_ <= most) next_piece();
    return !open_;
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
  std::uint64_t length_ = 0;
  bool open_ = false;
};

Channel::Frame failure_frame(const Error& error) {
  return {Channel::Type::error, static_cast<char>(error.kind()) + std::string(error.what())};
}

/// The unread rest of a longer range is not worth waiting for, and the child ends instead.
constexpr std::uint64_t kMostSkipped = std::size_t{256} << 10;

Channel::Frame answer_request(const TaskHandler& handler, std::string_view request, std::size_t files,
                              Channel& channel) {
  ServedBytes served(channel);
  TaskInput input{request, std::vector<int>(files)};
  input.data = [&](ByteRange range) {
    return served.open(Channel::Type::want, {reinterpret_cast<const char*>(&range), sizeof range}, range.length);
  };
  input.ask = [&](std::string_view question) { return served.open(Channel::Type::question, question); };
  std::iota(input.files.begin(), input.files.end(), Channel::kFirstFile);
  auto answer = handler.run(input);
  return {served.skip_rest(kMostSkipped) ? Channel::Type::answer : Channel::Type::last_answer, std::move(answer)};
}

/// Answers requests, and returns the frame that is to be the last.
Channel::Frame handle_tasks(std::span<char*> arguments, const std::vector<TaskHandler>& handlers, Channel& channel) {
  const std::string_view name = arguments[1];
  const auto megabytes = parse_unsigned(arguments[2]).value_or(0);
  try {
    confine_process(megabytes);
    const auto handler = std::ranges::find(handlers, name, &TaskHandler::name);
    if (handler == handlers.end()) throw Error(fmt::format("{} has no task {}", arguments[0], name));
    while (const auto request = channel.receive()) {
      auto reply = answer_request(*handler, request->bytes, parse_unsigned(arguments[3]).value_or(0), channel);
      if (reply.type == Channel::Type::last_answer) return reply;
      channel.send(reply.type, reply.bytes);
    }
    throw Error("the parent is gone");
  } catch (const Error& error) {
    return failure_frame(error);
  } catch (const std::bad_alloc&) {
    return failure_frame(
        Error(fmt::format("the {} reader was stopped at its limit of {} MB", name, megabytes), Error::Kind::limit));
  } catch (const std::exception& error) {
    return failure_frame(Error(fmt::format("the {} reader failed: {}", name, error.what())));
  }
}

}  // namespace

int serve_task(int argc, char** argv, const std::vector<TaskHandler>& handlers) {
  if (argc != 4) {
    std::fputs("This program is a part of abibot, which starts it when needed.\n", stderr);
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Channel channel(Channel::kChildSocket, std::chrono::nanoseconds::max());
  const auto reply = handle_tasks({argv, argv + argc}, handlers, channel);
  // The parent may still be sending a range; this makes it stop and listen.
  shutdown(Channel::kChildSocket, SHUT_RD);
  channel.send(reply.type, reply.bytes);
  _exit(0);
}

}  // namespace abibot
