#include "bot/pins/pin_files.hpp"

#include <algorithm>
#include <set>
#include <span>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/cache.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr Limits kPinChildLimits{.time = std::chrono::seconds(30)};
/// After this many children have died, the files that are still suspect are given up together.
constexpr int kPinChildDeaths = 16;
constexpr std::size_t kPinBundles = 24;

struct UnparsedFile {
  PinFormat format = PinFormat::requirements;
  std::string path;
  std::string bytes;

  void serialize(auto& archive) { archive(format, path, bytes); }
};

struct PinBundle {
  std::vector<const GitFile*> files;
  /// Names each file's bytes, format and path.
  std::string contents;
};

using PinRequest = std::pair<Config, std::vector<UnparsedFile>>;

std::size_t shared_ending(std::string_view a, std::string_view b) {
  const auto left = split(a, '/');
  const auto right = split(b, '/');
  return static_cast<std::size_t>(std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first -
                                  left.rbegin());
}

class PinFileLoader {
 public:
  PinFileLoader(const GitRepository& repository, const std::string& commit, const Config& config, const Cache* cache)
      : repository_(repository), commit_(commit), config_(config), cache_(cache) {
    // Any reader may change with the program, and what a reader keeps depends on the catalogue.
    if (cache != nullptr) reader_ = sha256_hex(local_file_key("/proc/self/exe") + encode(config.libraries));
  }

  PinFiles load() {
    std::vector<GitFile> wanted;
    for (GitFile& file : repository_.list(commit_, "", [&](auto path) { return may_hold_pins(path, config_); })) {
      by_name_.emplace(base_name(file.path), file.path);
      if (format_of(file.path, config_)) wanted.push_back(std::move(file));
    }
    for (int depth = 0; !wanted.empty(); ++depth) {
      parse_all(wanted);
      std::vector<GitFile> included;
      for (const GitFile& file : wanted) resolve_includes(file.path, included, depth < kIncludeDepthLimit);
      wanted = std::move(included);
    }
    return std::move(files_);
  }

 private:
  FilePins& pins_of(const std::string& path) { return files_[path]; }

  /// Its blob is known, and is its content.
  static bool is_plain(const GitFile& file) { return !file.link && !file.blob.empty(); }

  std::string bytes_of(const GitFile& file) {
    if (total_ > kPinBytesLimit) {
      throw Error(fmt::format("the repository has more than {} MB of files with pins", kPinBytesLimit >> 20));
    }
    auto bytes = is_plain(file) ? repository_.read(file) : repository_.read(commit_, file.path);
    if (!bytes) throw Error("it is a link to no file of the repository");
    total_ += bytes->size();
    return std::move(*bytes);
  }

  /// The cache holds files in bundles, so that a commit costs a few entries and a changed file only its bundle. Lock
  /// files are most of the bytes, and each is a bundle of its own.
  std::map<std::string, PinBundle> bundles_of(const std::vector<GitFile>& wanted) {
    std::map<std::string, PinBundle> bundles;
    for (const GitFile& file : wanted) {
      ParsedFile& parsed = files_[file.path];
      parsed.format = format_of(file.path, config_).value_or(PinFormat::requirements);
      attempt(parsed, {file.path}, [&] {
        if (++count_ > kPinFileCountLimit) {
          throw Error(fmt::format("the repository has more than {} files with pins", kPinFileCountLimit));
        }
        const std::string content = is_plain(file) ? file.blob : sha256_hex(bytes_of(file));
        const bool is_lock = parsed.format == PinFormat::cargo_lock || parsed.format == PinFormat::uv_lock;
        PinBundle& bundle =
            bundles[is_lock ? file.path : std::to_string(std::hash<std::string>()(file.path) % kPinBundles)];
        bundle.files.push_back(&file);
        bundle.contents += fmt::format("{} {} {}{}", content, static_cast<int>(parsed.format), file.path, '\0');
      });
    }
    return bundles;
  }

  std::string key_of(const PinBundle& bundle) const { return "pins/" + sha256_hex(reader_ + bundle.contents); }

  bool take_from_cache(const PinBundle& bundle) {
    const auto known = cache_ == nullptr ? std::nullopt : cache_->get(key_of(bundle));
    if (!known) return false;
    auto results = decode<std::vector<FilePins>>(*known);
    for (std::size_t i = 0; i < bundle.files.size(); ++i) pins_of(bundle.files[i]->path) = std::move(results.at(i));
    return true;
  }

  /// An absent blob or a child that died may be different next time, and so is not stored.
  void store(const PinBundle& bundle, const std::set<std::string>& answered) {
    std::vector<FilePins> results;
    for (const GitFile* file : bundle.files) {
      if (cache_ == nullptr || !answered.contains(file->path)) return;
      results.push_back(pins_of(file->path));
    }
    cache_->put(key_of(bundle), encode(results));
  }

  void parse_all(const std::vector<GitFile>& wanted) {
    auto bundles = bundles_of(wanted);
    std::erase_if(bundles, [&](const auto& entry) { return take_from_cache(entry.second); });
    std::vector<UnparsedFile> batch;
    for (const auto& [name, bundle] : bundles) {
      for (const GitFile* file : bundle.files) {
        ParsedFile& parsed = files_[file->path];
        attempt(parsed, {file->path}, [&] { batch.push_back({parsed.format, file->path, bytes_of(*file)}); });
      }
    }
    std::set<std::string> answered;
    if (!batch.empty()) parse_in_child(batch, answered);
    for (const auto& [name, bundle] : bundles) store(bundle, answered);
  }

  /// One child reads all. If it dies, each half gets its own, so that a file costs only its own pins.
  void parse_in_child(std::span<const UnparsedFile> batch, std::set<std::string>& answered) {
    try {
      const std::string request = encode(PinRequest(config_, {batch.begin(), batch.end()}));
      auto results =
          decode<std::vector<FilePins>>(run_task({.name = "pins", .request = request, .limits = kPinChildLimits}));
      if (results.size() != batch.size()) throw Error("the parser's answer is incomplete");
      for (std::size_t i = 0; i < batch.size(); ++i) {
        pins_of(batch[i].path) = std::move(results[i]);
        answered.insert(batch[i].path);
      }
    } catch (const Error& error) {
      if (batch.size() > 1 && ++deaths_ <= kPinChildDeaths) {
        parse_in_child(batch.first(batch.size() / 2), answered);
        parse_in_child(batch.subspan(batch.size() / 2), answered);
        return;
      }
      for (const UnparsedFile& file : batch) files_[file.path].problems.push_back({{file.path}, error.what()});
    }
  }

  bool exists(const std::optional<std::string>& path) const {
    return path && !path->empty() && (files_.contains(*path) || repository_.object_id(commit_, *path));
  }

  /// The file that a Dockerfile most likely copied to a path of its image.
  std::optional<std::string> copied_file(const std::string& dockerfile, const std::string& written) const {
    for (const auto folder : {folder_of(dockerfile), std::string_view()}) {
      if (auto path = resolve_path(folder, written); exists(path)) return path;
    }
    std::optional<std::string> best;
    std::pair<std::size_t, std::size_t> best_rank;
    const auto [first, last] = by_name_.equal_range(std::string(base_name(written)));
    for (auto entry = first; entry != last; ++entry) {
      const std::string& path = entry->second;
      const std::size_t nearness = folder_of(path) == folder_of(dockerfile) ? 2 : folder_of(path).empty() ? 1 : 0;
      const std::pair rank(shared_ending(path, written), nearness);
      // Any cloned project has a requirements.txt, so that name alone does not point across the repository.
      const bool telling = rank > std::pair<std::size_t, std::size_t>(1, 0) ||
                           (std::next(first) == last && entry->first != "requirements.txt");
      if (!telling || rank <= best_rank) continue;
      best = path;
      best_rank = rank;
    }
    return best;
  }

  /// Gives each include the path from the root, drops those that name no file, and adds the new files to `unread`.
  void resolve_includes(const std::string& from, std::vector<GitFile>& unread, bool may_go_deeper) {
    ParsedFile& file = files_[from];
    const bool in_image = file.format == PinFormat::dockerfile || file.format == PinFormat::shell_script;
    for (Include& include : std::exchange(file.includes, {})) {
      const auto refuse = [&](std::string_view cause) {
        file.problems.push_back({include.location, fmt::format("{} {}", code(display_url(include.path)), cause)});
      };
      const auto path = in_image                        ? copied_file(from, include.path)
                        : include.path.starts_with('/') ? std::nullopt
                                                        : resolve_path(folder_of(from), include.path);
      if (is_url(include.path)) {
        refuse("is included by its URL, and only files of the repository are read");
      } else if (!exists(path)) {
        if (!in_image) refuse("is included, but is no file of the repository");
      } else if (!files_.contains(*path) && !may_go_deeper) {
        refuse(fmt::format("is included through more than {} files", kIncludeDepthLimit));
      } else {
        if (files_.try_emplace(*path).second) unread.push_back({*path});
        include.path = *path;
        file.includes.push_back(std::move(include));
      }
    }
  }

  const GitRepository& repository_;
  const std::string& commit_;
  const Config& config_;
  const Cache* cache_;
  std::multimap<std::string, std::string> by_name_;
  std::string reader_;
  PinFiles files_;
  std::size_t count_ = 0;
  std::uint64_t total_ = 0;
  int deaths_ = 0;
};

}  // namespace

PinFiles load_pin_files(const GitRepository& repository, const std::string& commit, const Config& config,
                        const Cache* cache) {
  return PinFileLoader(repository, commit, config, cache).load();
}

std::string parse_pin_files(std::string_view request) {
  const auto [config, files] = decode<PinRequest>(request);
  std::vector<FilePins> results;
  results.reserve(files.size());
  for (const UnparsedFile& file : files) results.push_back(read_pin_file(file.format, file.path, file.bytes, config));
  return encode(results);
}

}  // namespace abibot
