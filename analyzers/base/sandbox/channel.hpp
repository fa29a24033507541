#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace abibot {

/// Framed messages over the socket between a task's parent and child.
class Channel {
 public:
  /// The descriptors at which a child finds this channel, the socket for its FileCalls, and the files that it inherits.
  static constexpr int kChildSocket = 3;
  static constexpr int kFileSocket = 4;
  static constexpr int kFirstFile = 5;

  enum class Type : std::uint64_t {
    request,
    want,      ///< A ByteRange. The parent sends `data` frames, the last one empty.
    question,  ///< Any bytes, answered in the same way.
    data,
    answer,
    last_answer,  ///< The child has stopped reading, and ends.
    error,        ///< One byte of Error::Kind, then the message.
  };

  struct Frame {
    Type type = Type::request;
    std::string bytes;
  };

  /// Thrown when the waits for the other side add up to more than the timeout.
  struct TimedOut {};

  Channel(int socket, std::chrono::nanoseconds timeout) : socket_(socket), time_left_(timeout) {}

  /// False if the other side no longer reads.
  bool send(Type type, std::string_view bytes);
  /// Nothing if the other side is gone.
  std::optional<Frame> receive();

 private:
  void wait(short event);
  bool send_bytes(std::string_view bytes);
  bool receive_bytes(char* into, std::size_t size);

  int socket_;
  std::chrono::nanoseconds time_left_;
};

}  // namespace abibot
