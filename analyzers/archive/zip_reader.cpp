#include "analyzers/archive/zip_reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include "abibot/error.hpp"
#include "analyzers/archive/zip_fields.hpp"

namespace abibot {
namespace {

constexpr std::uint16_t kStored = 0;
constexpr std::uint16_t kDeflated = 8;
constexpr std::size_t kLocalHeaderSize = 30;
/// Both buffers stay within a core's own cache.
constexpr std::size_t kZipInputSize = std::size_t{128} << 10;
constexpr std::size_t kZipOutputSize = std::size_t{512} << 10;
/// Reading this much in vain is cheaper than asking for another range.
constexpr std::uint64_t kLargestGap = std::uint64_t{16} << 10;

/// For small members, clearing a buffer of the full size would cost more than reading them.
std::size_t buffer_size(const std::vector<ZipMember>& members, std::size_t most) {
  std::uint64_t size = std::size_t{16} << 10;
  for (const auto& member : members) size = std::max(size, member.size);
  return std::min<std::uint64_t>(size, most);
}

}  // namespace

ZipReader::ZipReader(RangeReader data, const std::vector<ZipMember>& members)
    : data_(std::move(data)),
      members_(members),
      input_(buffer_size(members, kZipInputSize), '\0'),
      output_(buffer_size(members, kZipOutputSize), '\0'),
      state_(std::make_unique<inflate_state>()) {}

ZipReader::~ZipReader() = default;

void ZipReader::seek(std::size_t index) {
  const auto& member = members_.at(index);
  if (range_ && position_ <= member.offset && member.end <= range_end_) return skip(member.offset - position_);
  position_ = member.offset;
  range_end_ = member.end;
  for (++index; index < members_.size(); ++index) {
    if (members_[index].offset < range_end_ || members_[index].offset - range_end_ > kLargestGap) break;
    range_end_ = members_[index].end;
  }
  pending_ = {};
  range_ = data_({position_, range_end_ - position_});
}

std::string_view ZipReader::take(std::uint64_t most) {
  if (pending_.empty()) pending_ = {input_.data(), range_(input_)};
  if (pending_.empty()) throw Error("it is truncated");
  const auto piece = pending_.substr(0, most);
  pending_.remove_prefix(piece.size());
  position_ += piece.size();
  return piece;
}

void ZipReader::skip(std::uint64_t count) {
  while (count > 0) count -= take(count).size();
}

void ZipReader::skip_local_header(const ZipMember& member) {
  std::string header;
  while (header.size() < kLocalHeaderSize) header += take(kLocalHeaderSize - header.size());
  if (!header.starts_with("PK\3\4")) throw Error("it is corrupt: its header in the archive is missing");
  ZipFields lengths(std::string_view(header).substr(kLocalHeaderSize - 4));
  const auto name_length = lengths.number(2);
  const auto rest = name_length + lengths.number(2);
  if (position_ + rest + member.packed > member.end) throw Error("it is corrupt: it overlaps what follows it");
  skip(rest);
}

void ZipReader::inflate(std::uint64_t packed, const Sink& sink) {
  auto& state = *state_;
  isal_inflate_init(&state);
  while (state.block_state != ISAL_BLOCK_FINISH) {
    if (state.avail_in == 0 && packed > 0) {
      const auto piece = take(packed);
      packed -= piece.size();
      state.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(piece.data()));
      state.avail_in = piece.size();
    }
    const auto offered = state.avail_in;
    state.next_out = reinterpret_cast<std::uint8_t*>(output_.data());
    state.avail_out = output_.size();
    const int result = isal_inflate(&state);
    const auto made = output_.size() - state.avail_out;
    const bool stuck = made == 0 && state.avail_in == offered && state.block_state != ISAL_BLOCK_FINISH;
    if (result != ISAL_DECOMP_OK || stuck) throw Error("it is corrupt: its compressed data cannot be unpacked");
    sink({output_.data(), made});
  }
}

void ZipReader::extract(std::size_t index, const Sink& sink) {
  const auto& member = members_.at(index);
  if (member.encrypted) throw Error("it is encrypted");
  if (member.method != kStored && member.method != kDeflated) {
    throw Error(
        fmt::format("it is packed with zip method {}; abibot reads stored and deflated members", member.method));
  }
  seek(index);
  skip_local_header(member);

  std::uint64_t size = 0;
  std::uint32_t crc = 0;
  const auto checked = [&](std::string_view piece) {
    size += piece.size();
    if (size > member.size) throw Error("it is corrupt: it unpacks to more than its declared size");
    crc = crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(piece.data()), piece.size());
    if (!piece.empty()) sink(piece);
  };
  if (member.method == kDeflated) {
    inflate(member.packed, checked);
  } else {
    while (size < member.packed) checked(take(member.packed - size));
  }
  if (size != member.size) throw Error("it is corrupt: it unpacks to less than its declared size");
  if (crc != member.crc) throw Error("it is corrupt: its CRC does not match");
}

std::string ZipReader::read(std::size_t index) {
  std::string bytes;
  extract(index, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

}  // namespace abibot
