#include "bot/sources/python/wheel_package.hpp"

#include <algorithm>
#include <future>
#include <memory>

#include <fmt/format.h>

#include "analyzers/archive/read_ahead.hpp"
#include "analyzers/archive/wheel_archive.hpp"
#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/python/wheel_transport.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {
namespace {

/// One wheel's members, behind the cache.
class CachedWheel {
 public:
  CachedWheel(const Sources& sources, const ReleaseFile& file)
      : cache_(sources.cache), local_(!is_url(file.address)), transport_(sources, file) {
    key_ = fmt::format("{}#{}", local_ ? local_file_key(file.address) : file.address, join(file.hashes, ","));
    const auto read = [&] { return encode(read_wheel_directory(transport_.bytes())); };
    const auto entry = entry_key("directory", "");
    if (local_ || !file.hashes.empty()) {
      directory_ = decode<WheelDirectory>(cache_.remember_bytes(entry, read));
      return;
    }
    // Without a hash, a URL can come to mean another file. Its directory tells, since it holds every member's CRC.
    auto bytes = sources.http.policy().offline ? cache_.get(entry) : std::nullopt;
    if (!bytes) cache_.put(entry, bytes.emplace(read()));
    directory_ = decode<WheelDirectory>(*bytes);
    key_ += sha256_hex(*bytes);
  }

  const std::string& key() const { return key_; }
  const WheelDirectory& directory() const { return directory_; }

  const ZipMember* member(std::string_view path) const {
    const auto found = std::ranges::lower_bound(directory_.members, path, std::less<>(), &ZipMember::path);
    return found != directory_.members.end() && found->path == path ? &*found : nullptr;
  }

  std::vector<ElfReading> binaries(const std::vector<std::string>& paths) {
    const auto reading = [](const std::string& encoded) {
      return ElfReading{encoded.empty() ? nullptr : std::make_shared<const ElfFacts>(decode<ElfFacts>(encoded))};
    };
    std::vector<ElfReading> readings(paths.size());
    std::vector<std::size_t> unread;
    std::vector<ZipMember> members;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (member(paths[i]) == nullptr) {
        readings[i].problem = "the wheel has no such file";
      } else if (const auto encoded = cache_.get(facts_key(paths[i]))) {
        readings[i] = reading(*encoded);
      } else {
        unread.push_back(i);
        members.push_back(*member(paths[i]));
      }
    }
    if (members.empty()) return readings;
    const auto ahead = std::async(std::launch::async, [&] { read_ahead(members); });
    auto results = read_and_store(members, core_count());
    ahead.wait();
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto result = std::move(results[i]);
      readings[unread[i]] =
          result.problem.empty() ? reading(result.encoded) : ElfReading{nullptr, result.problem, result.problem_kind};
    }
    return readings;
  }

  FileTree files(const std::vector<std::string>& paths) {
    std::vector<ZipMember> members;
    for (const auto& path : paths) {
      if (const auto* found = member(path)) members.push_back(*found);
    }
    if (members.empty()) return {};
    const auto entry = entry_key("files", sha256_hex(join(paths, "\n")));
    if (const auto encoded = cache_.get(entry)) return decode<FileTree>(*encoded);
    auto tree = read_wheel_files(transport_.bytes(), members);
    if (tree.size() == members.size()) cache_.put(entry, encode(tree));
    return tree;
  }

  std::filesystem::path unpacked(const std::string& prefix) {
    namespace fs = std::filesystem;
    const auto folder = cache_.folder(entry_key("headers", prefix));
    auto finished = folder / "include";
    const FileLock lock(folder / "lock");
    std::error_code failure;
    if (fs::exists(finished, failure)) return finished;
    std::vector<ZipMember> members;
    for (const auto& member : directory_.members) {
      if (member.path.starts_with(prefix)) members.push_back(member);
    }
    const auto draft = folder / "draft";
    try {
      unpack_wheel_files(transport_.bytes(), members, draft);
      fs::rename(draft / prefix, finished, failure);
      if (failure) throw Error("cannot store its headers: " + failure.message(), Error::Kind::unavailable);
    } catch (const Error&) {
      fs::remove_all(draft, failure);
      throw;
    }
    fs::remove_all(draft, failure);
    return finished;
  }

 private:
  std::string entry_key(std::string_view kind, std::string_view part) const {
    return fmt::format("wheel-{}/{}/{}\n{}", kind, kWheelArchiveVersion, key_, part);
  }

  std::string facts_key(const std::string& path) const {
    return entry_key(fmt::format("elf-{}", kElfFactsVersion), path);
  }

  std::vector<MemberFacts> read_and_store(const std::vector<ZipMember>& members, std::size_t cores) {
    auto results = read_wheel_binaries(transport_.bytes(), members, cores);
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i].problem.empty()) cache_.put(facts_key(members[i].path), results[i].encoded);
    }
    return results;
  }

  /// Fills the cache on the spare cores, where that costs no transfer. Nobody asks for its Error: a member that is
  /// needed is then read again.
  void read_ahead(const std::vector<ZipMember>& asked) {
    if (!local_ || core_count() < 2) return;
    auto members = worth_reading_ahead(asked, directory_.members);
    std::erase_if(members, [&](const ZipMember& member) { return cache_.get(facts_key(member.path)).has_value(); });
    read_and_store(members, core_count() - 1);
  }

  const Cache& cache_;
  bool local_;
  WheelTransport transport_;
  std::string key_;
  WheelDirectory directory_;
};

/// The `include/` folder that lies least deep, with its final `/`; empty if there is none.
std::string include_prefix(const WheelDirectory& directory) {
  std::string best;
  for (const auto& member : directory.members) {
    for (const std::string_view folder : {"/include/", ".data/headers/"}) {
      const auto at = member.path.find(folder);
      if (at == std::string::npos) continue;
      const auto prefix = std::string_view(member.path).substr(0, at + folder.size());
      if (best.empty() || std::ranges::count(prefix, '/') < std::ranges::count(best, '/')) best = prefix;
    }
  }
  return best;
}

/// Installers go by the file's name. A file that was renamed still has its metadata.
void describe_package(Package& package, const std::string& filename, const WheelDirectory& directory) {
  const auto named = parse_wheel_file_name(filename);
  package.name = named ? named->name : normalize_name(directory.metadata.name);
  package.version = named ? to_string(named->version) : directory.metadata.version;
  package.requires_dist = directory.metadata.requires_dist;
  for (const auto& member : directory.members) {
    package.files.emplace_hint(package.files.end(), member.path, PackageFile{.size = member.size});
  }
  if (!named) {
    package.tags = directory.tags;
    return;
  }
  for (const auto& python : named->pythons) {
    for (const auto& abi : named->abis) {
      for (const auto& platform : named->platforms) package.tags.push_back(join({python, abi, platform}, "-"));
    }
  }
}

/// Does `work`, and has its Error name the wheel once.
auto naming_wheel(const ReleaseFile& file, const auto& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (contains(error.what(), display_url(file.address))) throw;
    throw Error(fmt::format("{}: {}", file.filename, error.what()), error.kind());
  }
}

}  // namespace

OpenWheel open_wheel(const Sources& sources, const ReleaseFile& file) {
  const auto wheel = naming_wheel(file, [&] { return std::make_shared<CachedWheel>(sources, file); });
  Package package{.key = "wheel:" + sha256_hex(wheel->key())};
  describe_package(package, file.filename, wheel->directory());
  package.read_elf = remembering([wheel](const std::vector<std::string>& paths) { return wheel->binaries(paths); });
  package.read_files = [wheel](const std::vector<std::string>& paths) { return wheel->files(paths); };
  if (auto prefix = include_prefix(wheel->directory()); !prefix.empty()) {
    package.include_folder = [wheel, file, prefix] {
      return naming_wheel(file, [&] { return wheel->unpacked(prefix); });
    };
  }
  Sha256 digest;
  for (const auto& path : package.binaries()) {
    digest.update(fmt::format("{} {} {}\n", wheel->member(path)->crc, wheel->member(path)->size, path));
  }
  return {std::move(package), digest.hex()};
}

}  // namespace abibot
