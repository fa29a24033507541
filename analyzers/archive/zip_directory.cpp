#include "analyzers/archive/zip_directory.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/archive/zip_fields.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr std::size_t kEndRecordSize = 22;
constexpr std::size_t kLocatorSize = 20;
constexpr std::size_t kZip64EndSize = 56;
constexpr std::size_t kLongestComment = 0xffff;
/// In a 32-bit field: the value is in the zip64 record.
constexpr std::uint64_t kSeeZip64 = 0xffffffff;

Error corrupt_zip(std::string_view cause) {
  return Error(fmt::format("the zip archive is corrupt: {}", cause));
}

std::string read_exactly(const RangeReader& data, ByteRange range) {
  std::string bytes;
  if (range.length > 0) drain(data(range), [&](std::string_view piece) { bytes += piece; });
  if (bytes.size() != range.length) throw Error("the zip archive is truncated");
  return bytes;
}

/// The last end record whose comment fits into `tail`. One whose comment ends the file wins, since a comment can hold
/// the record's signature.
std::optional<std::size_t> find_end_record(std::string_view tail, bool must_end_file) {
  std::optional<std::size_t> found;
  for (auto at = tail.size(); at > 0 && (at = tail.rfind("PK\5\6", at - 1)) != std::string_view::npos;) {
    if (tail.size() - at < kEndRecordSize) continue;
    const auto end = at + kEndRecordSize + ZipFields(tail.substr(at + kEndRecordSize - 2)).number(2);
    if (end == tail.size()) return at;
    if (end < tail.size() && !found && !must_end_file) found = at;
  }
  return found;
}

ByteRange zip64_directory(const RangeReader& data, std::string_view locator, std::uint64_t size) {
  const auto offset = ZipFields(locator.substr(8)).number(8);
  if (offset > size || size - offset < kZip64EndSize) throw corrupt_zip("its zip64 end record lies outside the file");
  const auto record = read_exactly(data, {offset, kZip64EndSize});
  if (!record.starts_with("PK\6\6")) throw corrupt_zip("its zip64 end record is missing");
  ZipFields fields(std::string_view(record).substr(40));
  const auto length = fields.number(8);
  return {fields.number(8), length};
}

ByteRange locate_directory(const RangeReader& data, std::uint64_t size) {
  // Wheels have no comment, so a short tail nearly always does.
  constexpr std::uint64_t kShortTail = kLocatorSize + kEndRecordSize;
  for (const std::uint64_t wanted : {kShortTail, kShortTail + kLongestComment}) {
    const auto length = std::min(wanted, size);
    const auto bytes = read_exactly(data, {size - length, length});
    const std::string_view tail = bytes;
    const auto at = find_end_record(tail, wanted == kShortTail);
    if (!at) continue;
    if (*at >= kLocatorSize && tail.substr(*at - kLocatorSize).starts_with("PK\6\7")) {
      return zip64_directory(data, tail.substr(*at - kLocatorSize), size);
    }
    ZipFields fields(tail.substr(*at + 12));
    const auto directory_length = fields.number(4);
    return {fields.number(4), directory_length};
  }
  throw Error("it is truncated or no zip archive: the end of its directory is missing");
}

void apply_zip64_field(ZipMember& member, ZipFields extra) {
  while (extra.left() >= 4) {
    const auto id = extra.number(2);
    ZipFields field(extra.bytes(extra.number(2)));
    if (id != 1) continue;
    for (auto* value : {&member.size, &member.packed, &member.offset}) {
      if (*value == kSeeZip64) *value = field.number(8);
    }
  }
}

/// The path is still as written.
ZipMember read_directory_entry(ZipFields& fields) {
  if (fields.bytes(4) != "PK\1\2") throw corrupt_zip("an entry of its directory has no signature");
  ZipMember member;
  fields.bytes(4);  // The versions that made it and that it needs.
  member.encrypted = (fields.number(2) & 1) != 0;
  member.method = fields.number(2);
  fields.bytes(4);  // Time and date.
  member.crc = fields.number(4);
  member.packed = fields.number(4);
  member.size = fields.number(4);
  const auto name_length = fields.number(2);
  const auto extra_length = fields.number(2);
  const auto comment_length = fields.number(2);
  fields.bytes(8);  // Disk and attributes.
  member.offset = fields.number(4);
  member.path = fields.bytes(name_length);
  apply_zip64_field(member, ZipFields(fields.bytes(extra_length)));
  fields.bytes(comment_length);
  return member;
}

std::string confined_path(const std::string& written) {
  const auto path = written.starts_with('/') || contains(written, {"\0", 1}) ? std::nullopt : resolve_path("", written);
  if (!path) throw Error(fmt::format("its member {} lies outside the archive's root", code(shorten(written, 200))));
  return *path;
}

}  // namespace

std::vector<ZipMember> read_zip_directory(const RangeReader& data, std::uint64_t size) {
  const auto place = locate_directory(data, size);
  if (place.offset > size || place.length > size - place.offset) {
    throw corrupt_zip("its directory lies outside the file");
  }
  if (place.length > kZipDirectoryLimit) {
    throw Error(fmt::format("its directory is larger than the limit of {} MB", kZipDirectoryLimit >> 20),
                Error::Kind::limit);
  }
  const auto directory = read_exactly(data, place);
  std::vector<ZipMember> entries;
  for (ZipFields fields(directory); fields.left() > 0;) entries.push_back(read_directory_entry(fields));
  std::ranges::sort(entries, {}, &ZipMember::offset);

  std::vector<ZipMember> members;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    auto& member = entries[i];
    member.end = i + 1 < entries.size() ? entries[i + 1].offset : place.offset;
    if (member.offset >= member.end || member.packed > member.end - member.offset) {
      throw corrupt_zip(fmt::format("{} overlaps what follows it", code(shorten(member.path, 200))));
    }
    const bool folder = member.path.ends_with('/');
    member.path = confined_path(member.path);
    if (member.size > kZipMemberLimit) {
      throw Error(fmt::format("{} unpacks to more than the limit of {} GB", code(member.path), kZipMemberLimit >> 30),
                  Error::Kind::limit);
    }
    total += member.size;
    if (total > kZipTotalLimit) {
      throw Error(fmt::format("it unpacks to more than the limit of {} GB", kZipTotalLimit >> 30), Error::Kind::limit);
    }
    if (!folder && !member.path.empty()) members.push_back(std::move(member));
  }
  return members;
}

}  // namespace abibot
