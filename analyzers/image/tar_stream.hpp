#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "abibot/bytes.hpp"

struct archive;

namespace abibot {

struct TarMember {
  enum class Type { file, folder, link, hard_link, other };

  Type type = Type::other;
  /// Both as written.
  std::string path;
  std::string target;
  std::uint64_t size = 0;
};

/// A piece of a member. A sparse file has none for its holes.
struct TarBlock {
  std::uint64_t offset = 0;
  /// Valid until the stream is used again.
  std::string_view bytes;
};

/// The members of a tar stream, without copying their bytes. Throws Error if it is malformed or longer than `limit`.
class TarStream {
 public:
  /// `stream` must fill each buffer unless it ends.
  TarStream(Reader stream, std::uint64_t limit);
  TarStream(const TarStream&) = delete;
  TarStream& operator=(const TarStream&) = delete;

  /// Nothing after the last member; the stream has then been read to its end.
  std::optional<TarMember> next_member();
  /// Nothing at the end of the current member.
  std::optional<TarBlock> next_block();

 private:
  std::size_t fill();
  /// Whether libarchive's result is anything but the end.
  bool succeeded(int result) const;

  Reader stream_;
  std::uint64_t limit_;
  std::uint64_t read_ = 0;
  std::string buffer_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace abibot
