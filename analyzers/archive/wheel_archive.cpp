#include "analyzers/archive/wheel_archive.hpp"

#include <algorithm>
#include <numeric>

#include "analyzers/archive/wheel_task.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/system/parallel.hpp"

namespace abibot {
namespace {

/// Packed bytes that are worth a child of their own.
constexpr std::uint64_t kBatchBytes = std::uint64_t{8} << 20;

std::string ask_wheel_child(const WheelBytes& wheel, WheelRequest request) {
  std::ranges::stable_sort(request.members, {}, &ZipMember::offset);
  const auto file = wheel.file.empty() ? Descriptor() : open_for_reading(wheel.file);
  request.size = wheel.file.empty() ? wheel.size : size_of(file.get());
  Task task{.name = "zip", .request = encode(request), .limits = {.time = std::chrono::seconds(300)}};
  if (wheel.file.empty()) {
    task.serve = wheel.serve;
  } else {
    task.files = {file.get()};
  }
  return run_task(task);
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
  ask_wheel_child(wheel, {.work = WheelRequest::Work::unpack, .members = members, .folder = folder.string()});
}

}  // namespace abibot
