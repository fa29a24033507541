#include "analyzers/archive/wheel_task.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/archive/member_elf.hpp"
#include "analyzers/archive/wheel_archive.hpp"
#include "analyzers/archive/zip_reader.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

std::string read_named(ZipReader& reader, const std::vector<ZipMember>& members, std::size_t index,
                       std::uint64_t limit) {
  const auto name = code(members[index].path);
  if (members[index].size > limit)
    throw Error(fmt::format("{} is larger than the limit of {} MB", name, limit >> 20), Error::Kind::limit);
  try {
    return reader.read(index);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name, error.what()), error.kind());
  }
}

std::string installed_path(const std::string& path) {
  const auto parts = split(path, '/');
  const bool moved =
      parts.size() > 2 && parts[0].ends_with(".data") && (parts[1] == "platlib" || parts[1] == "purelib");
  return moved ? path.substr(parts[0].size() + parts[1].size() + 2) : path;
}

WheelDirectory directory_of_wheel(const RangeReader& data, std::uint64_t size) {
  std::map<std::string, ZipMember> by_path;
  std::vector<ZipMember> described;
  for (auto& member : read_zip_directory(data, size)) {
    const auto folder = folder_of(member.path);
    const auto name = base_name(member.path);
    if (folder.ends_with(".dist-info") && !contains(folder, "/") && (name == "METADATA" || name == "WHEEL")) {
      if (!described.empty() && folder != folder_of(described[0].path)) {
        throw Error("it has more than one .dist-info folder");
      }
      described.push_back(member);
    }
    member.path = installed_path(member.path);
    by_path[member.path] = member;
  }

  WheelDirectory directory;
  ZipReader reader(data, described);
  for (std::size_t i = 0; i < described.size(); ++i) {
    const auto text = read_named(reader, described, i, kMetadataLimit);
    if (described[i].path.ends_with("/WHEEL")) {
      directory.tags = metadata_field(text, "tag");
    } else {
      directory.metadata = parse_core_metadata(text);
    }
  }
  if (directory.metadata.name.empty()) throw Error("it is no wheel: it has no .dist-info/METADATA");
  for (auto& [path, member] : by_path) directory.members.push_back(std::move(member));
  return directory;
}

std::vector<MemberFacts> facts_of_members(const RangeReader& data, const std::vector<ZipMember>& members) {
  std::vector<MemberFacts> results(members.size());
  ZipReader reader(data, members);
  for (std::size_t i = 0; i < members.size(); ++i) {
    try {
      const auto facts = read_streamed_elf(members[i].size, [&](const Sink& sink) { reader.extract(i, sink); });
      if (facts) results[i].encoded = encode(*facts);
    } catch (const Error& error) {
      results[i] = {.problem = error.what(), .problem_kind = error.kind()};
    }
  }
  return results;
}

FileTree small_members(const RangeReader& data, const std::vector<ZipMember>& members) {
  FileTree files;
  ZipReader reader(data, members);
  std::uint64_t room = kSmallFilesLimit;
  for (std::size_t i = 0; i < members.size(); ++i) {
    try {
      files.emplace(members[i].path, read_named(reader, members, i, room));
      room -= members[i].size;
    } catch (const Error&) {
      continue;
    }
  }
  return files;
}

}  // namespace

std::string answer_wheel_request(const WheelRequest& request, const RangeReader& data) {
  switch (request.work) {
    case WheelRequest::Work::directory:
      return encode(directory_of_wheel(data, request.size));
    case WheelRequest::Work::binaries:
      return encode(facts_of_members(data, request.members));
    case WheelRequest::Work::files:
      return encode(small_members(data, request.members));
  }
  return {};
}

std::string answer_wheel_task(const TaskInput& input) {
  return answer_wheel_request(decode<WheelRequest>(input.request),
                              input.files.empty() ? input.data : range_reader(input.files[0]));
}

}  // namespace abibot
