#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "abibot/bytes.hpp"
#include "abibot/error.hpp"
#include "abibot/file_tree.hpp"
#include "analyzers/archive/metadata.hpp"
#include "analyzers/archive/zip_directory.hpp"
#include "analyzers/base/sandbox/child_pool.hpp"

// Each function here does its work in a child process. Errors give the cause, but not the wheel's name.

namespace abibot {

/// Goes into the cache keys of what is read here. Raise it when the values or their readers change.
inline constexpr int kWheelArchiveVersion = 1;

/// For the members that are held in memory together, and for the headers that are unpacked together.
inline constexpr std::uint64_t kSmallFilesLimit = std::uint64_t{128} << 20;
inline constexpr std::uint64_t kUnpackLimit = std::uint64_t{1} << 30;

/// Where a wheel's bytes come from: a local file, or else `serve`, which must be safe for several threads.
struct WheelBytes {
  std::filesystem::path file;
  std::uint64_t size = 0;
  std::function<void(ByteRange, const Sink&)> serve;
  /// If set, these read its directory and a few small files. Binaries always get a child of their own.
  const ChildPool* children = nullptr;
};

struct WheelDirectory {
  CoreMetadata metadata;
  /// The `Tag` lines of its WHEEL file.
  std::vector<std::string> tags;
  /// In the order of their paths, which are those below site-packages: `NAME.data/platlib/` and `purelib/` are cut off.
  std::vector<ZipMember> members;

  void serialize(auto& archive) { archive(metadata, tags, members); }
};

/// What was read from one member. Both fields are empty if it is no ELF file.
struct MemberFacts {
  /// ElfFacts, encoded as the cache takes them.
  std::string encoded;
  std::string problem;
  Error::Kind problem_kind = Error::Kind::input;

  void serialize(auto& archive) { archive(encoded, problem, problem_kind); }
};

WheelDirectory read_wheel_directory(const WheelBytes& wheel);

/// One result for each member, in order. Large members are read side by side, and memory does not grow with their size.
std::vector<MemberFacts> read_wheel_binaries(const WheelBytes& wheel, const std::vector<ZipMember>& members,
                                             std::size_t cores);

/// Leaves out the members that are corrupt or that do not fit into kSmallFilesLimit.
FileTree read_wheel_files(const WheelBytes& wheel, const std::vector<ZipMember>& members);

/// Writes each member to its path below `folder`. The child only unpacks, and this process writes.
void unpack_wheel_files(const WheelBytes& wheel, const std::vector<ZipMember>& members,
                        const std::filesystem::path& folder);

}  // namespace abibot
