#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/bytes.hpp"
#include "analyzers/archive/zip_directory.hpp"

struct inflate_state;

namespace abibot {

/// Streams members out of a zip archive. Members that follow each other closely share one range.
class ZipReader {
 public:
  /// `members` are those that will be asked for, best in the order of their offsets. They must outlive the reader.
  ZipReader(RangeReader data, const std::vector<ZipMember>& members);
  ~ZipReader();

  /// Sends the unpacked bytes to `sink`, never more than the member's declared size, and then checks size and CRC.
  /// Throws an Error that gives the cause, but not the member's name. The other members can still be read.
  void extract(std::size_t index, const Sink& sink);
  std::string read(std::size_t index);

 private:
  void seek(std::size_t index);
  /// The next bytes of the archive: at least one, and at most `most`.
  std::string_view take(std::uint64_t most);
  void skip(std::uint64_t count);
  void skip_local_header(const ZipMember& member);
  void inflate(std::uint64_t packed, const Sink& sink);

  RangeReader data_;
  const std::vector<ZipMember>& members_;
  Reader range_;
  /// The archive's offsets of `pending_` and of the end of `range_`.
  std::uint64_t position_ = 0;
  std::uint64_t range_end_ = 0;
  std::string input_;
  std::string_view pending_;
  std::string output_;
  std::unique_ptr<inflate_state> state_;
};

}  // namespace abibot
