#include "analyzers/base/sandbox/channel.hpp"

#include <algorithm>
#include <cerrno>

#include <poll.h>
#include <sys/socket.h>

#include "abibot/error.hpp"

namespace abibot {
namespace {

constexpr std::uint64_t kLargestFrame = std::uint64_t{1} << 30;

struct FrameHeader {
  Channel::Type type;
  std::uint64_t size;
};

}  // namespace

bool Channel::send(Type type, std::string_view bytes) {
  const FrameHeader header{type, bytes.size()};
  std::string start(reinterpret_cast<const char*>(&header), sizeof header);
  // A short frame goes in one piece, so that the other side is woken once.
  constexpr std::size_t kShortFrame = 16 << 10;
  return bytes.size() <= kShortFrame ? send_bytes(start.append(bytes)) : send_bytes(start) && send_bytes(bytes);
}

std::optional<Channel::Frame> Channel::receive() {
  FrameHeader header{};
  if (!receive_bytes(reinterpret_cast<char*>(&header), sizeof header)) return std::nullopt;
  if (header.size > kLargestFrame)
    throw Error("a parser's input or result is larger than the limit of 1 GB", Error::Kind::limit);
  Frame frame{header.type, std::string(header.size, '\0')};
  if (!receive_bytes(frame.bytes.data(), header.size)) return std::nullopt;
  return frame;
}

void Channel::wait(short event) {
  if (time_left_ <= std::chrono::nanoseconds::zero()) throw TimedOut{};
  // A reader's shutdown does not wake a poll for writing, so look again now and then.
  const auto step = std::min<std::chrono::nanoseconds>(time_left_, std::chrono::milliseconds(50));
  const auto start = std::chrono::steady_clock::now();
  pollfd watched{socket_, event, 0};
  poll(&watched, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(step).count()));
  time_left_ -= std::chrono::steady_clock::now() - start;
}

bool Channel::send_bytes(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto sent = ::send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (errno == EAGAIN || errno == EINTR) {
      wait(POLLOUT);
    } else {
      return false;
    }
  }
  return true;
}

bool Channel::receive_bytes(char* into, std::size_t size) {
  while (size > 0) {
    const auto got = recv(socket_, into, size, MSG_DONTWAIT);
    if (got > 0) {
      into += got;
      size -= got;
    } else if (got < 0 && (errno == EAGAIN || errno == EINTR)) {
      wait(POLLIN);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace abibot
