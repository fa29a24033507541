#include "analyzers/archive/wheel_archive.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <unistd.h>

#include "analyzers/archive/wheel_task.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/system/fetch_queue.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// Packed bytes that are worth a child of their own.
constexpr std::uint64_t kBatchBytes = std::uint64_t{8} << 20;
/// Fetching this much in vain is cheaper than another request.
constexpr std::uint64_t kLargestFetchedGap = std::uint64_t{64} << 10;
/// Unpacked bytes that pass through memory together on their way to the disk.
constexpr std::uint64_t kUnpackBatchBytes = std::uint64_t{32} << 20;

/// The ranges that hold the members, which are in the order of their offsets.
std::vector<ByteRange> ranges_of(const std::vector<ZipMember>& members) {
  std::vector<ByteRange> ranges;
  for (const auto& member : members) {
    if (ranges.empty() || member.offset > ranges.back().offset + ranges.back().length + kLargestFetchedGap) {
      ranges.push_back({member.offset, 0});
    }
    ranges.back().length = std::max(ranges.back().length, member.end - ranges.back().offset);
  }
  return ranges;
}

/// A sparse copy of the wheel that has those ranges. They are fetched side by side, which a child could not ask for.
Descriptor fetch_ranges(const WheelBytes& wheel, const std::vector<ByteRange>& ranges) {
  Descriptor copy = open_spool();
  const auto fetch = [&](std::size_t i) {
    auto offset = static_cast<off_t>(ranges[i].offset);
    wheel.serve(ranges[i], [&](std::string_view piece) {
      if (pwrite(copy.get(), piece.data(), piece.size(), offset) != std::ssize(piece)) {
        throw system_error("cannot spool a part of it");
      }
      offset += std::ssize(piece);
    });
  };
  parallel_fetch(ranges.size(), fetch);
  return copy;
}

bool is_light(const WheelRequest& request) {
  constexpr std::uint64_t kLightBytes = std::uint64_t{1} << 20;
  std::uint64_t size = 0;
  for (const auto& member : request.members) size += std::min(member.size, kLightBytes + 1);
  return request.work != WheelRequest::Work::binaries && size <= kLightBytes;
}

std::string ask_wheel_child(const WheelBytes& wheel, WheelRequest request) {
  std::ranges::stable_sort(request.members, {}, &ZipMember::offset);
  Descriptor file;
  request.size = wheel.size;
  if (!wheel.file.empty()) {
    file = open_for_reading(wheel.file);
    request.size = size_of(file.get());
  } else if (const auto ranges = ranges_of(request.members); ranges.size() > 1) {
    file = fetch_ranges(wheel, ranges);
  }
  Task task{.name = "zip", .request = encode(request), .limits = {.time = std::chrono::seconds(300)}};
  const bool pooled = wheel.children != nullptr && is_light(request);
  if (file.get() < 0) {
    task.serve = wheel.serve;
  } else if (pooled) {
    task.serve = [&](ByteRange range, const Sink& sink) { drain(range_reader(file.get())(range), sink); };
  } else {
    task.files = {file.get()};
  }
  return pooled ? wheel.children->run(task) : run_task(task);
}

void unpack_batch(const WheelBytes& wheel, const std::vector<ZipMember>& batch, const std::filesystem::path& folder) {
  const FileTree files = read_wheel_files(wheel, batch);
  for (const auto& member : batch) {
    const auto file = files.find(member.path);
    if (member.size > kSmallFilesLimit) {
      throw Error(fmt::format("{} is larger than the limit of {} MB", code(member.path), kSmallFilesLimit >> 20),
                  Error::Kind::limit);
    }
    // The path comes from a child too.
    if (file == files.end() || resolve_path("", member.path) != member.path) {
      throw Error(code(member.path) + " is corrupt");
    }
    write_file(folder / member.path, file->second);
  }
}

/// Indexes into `members`, each batch in the order of their offsets. A large member is a batch by itself.
std::vector<std::vector<std::size_t>> batches_of(const std::vector<ZipMember>& members) {
  std::vector<std::size_t> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return members[index].offset; });
  std::vector<std::vector<std::size_t>> batches;
  for (const auto index : order) {
    if (members[index].packed >= kBatchBytes) batches.push_back({index});
  }
  std::uint64_t filled = kBatchBytes;
  for (const auto index : order) {
    if (members[index].packed >= kBatchBytes) continue;
    if (filled >= kBatchBytes) {
      batches.emplace_back();
      filled = 0;
    }
    batches.back().push_back(index);
    filled += members[index].packed;
  }
  return batches;
}

}  // namespace

WheelDirectory read_wheel_directory(const WheelBytes& wheel) {
  return decode<WheelDirectory>(ask_wheel_child(wheel, {WheelRequest::Work::directory}));
}

std::vector<MemberFacts> read_wheel_binaries(const WheelBytes& wheel, const std::vector<ZipMember>& members,
                                             std::size_t cores) {
  std::vector<MemberFacts> results(members.size());
  const auto batches = batches_of(members);
  const auto read_batch = [&](std::size_t number) {
    const auto& batch = batches[number];
    WheelRequest request{WheelRequest::Work::binaries};
    for (const auto index : batch) request.members.push_back(members[index]);
    auto answers = decode<std::vector<MemberFacts>>(ask_wheel_child(wheel, std::move(request)));
    for (std::size_t i = 0; i < batch.size(); ++i) results[batch[i]] = std::move(answers.at(i));
  };
  parallel_for(batches.size(), read_batch, cores);
  return results;
}

FileTree read_wheel_files(const WheelBytes& wheel, const std::vector<ZipMember>& members) {
  return decode<FileTree>(ask_wheel_child(wheel, {.work = WheelRequest::Work::files, .members = members}));
}

void unpack_wheel_files(const WheelBytes& wheel, const std::vector<ZipMember>& members,
                        const std::filesystem::path& folder) {
  std::uint64_t total = 0;
  for (const auto& member : members) total += member.size;
  if (total > kUnpackLimit) {
    throw Error(fmt::format("its headers unpack to more than the limit of {} GB", kUnpackLimit >> 30),
                Error::Kind::limit);
  }
  for (std::size_t next = 0; next < members.size();) {
    std::vector<ZipMember> batch = {members[next++]};
    for (auto size = batch[0].size; next < members.size() && size + members[next].size <= kUnpackBatchBytes; ++next) {
      size += members[next].size;
      batch.push_back(members[next]);
    }
    unpack_batch(wheel, batch, folder);
  }
}

}  // namespace abibot
