#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "abibot/pin.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "bot/sources/python/wheel_store.hpp"

namespace abibot {

/// The releases that installers see, and the wheels behind them. Safe for several threads. It must outlive the Packages
/// that it opens, and `sources` must outlive it.
class PythonSource {
 public:
  explicit PythonSource(const Sources& sources) : PythonSource(sources, open_wheel_store(sources)) {}
  PythonSource(const Sources& sources, std::shared_ptr<const WheelStore> store)
      : sources_(sources), store_(std::move(store)) {}

  const Sources& sources() const { return sources_; }

  /// The releases of a normalised name in the configured sources, as `index` changes them. `index` comes from a
  /// repository, so a local path in it is a failure and is not opened. Never throws.
  const ReleaseList& releases(const std::string& name, const IndexOptions& index, const Interpreter& interpreter,
                              const std::vector<std::string>& hashes = {}) const;

  /// From the index's `.metadata` file where there is one, else from the wheel. Throws an Error that names the file.
  std::vector<std::string> requires_dist(const ReleaseFile& wheel) const { return store_->requires_dist(wheel); }

  /// Reads the wheel's directory now, and its members when they are asked for. Throws an Error that names the file.
  std::shared_ptr<const Package> open(const ReleaseFile& wheel) const { return store_->open(wheel); }

  /// Equal for builds that hold the same binaries, going by their paths, sizes and CRCs. Throws as `open` does.
  std::string binaries_digest(const ReleaseFile& wheel) const { return store_->binaries_digest(wheel); }

  /// True only for the first call with a key, so that targets which share wheels do not all fetch them ahead.
  bool is_first_to_fetch(const std::string& key) const {
    const std::lock_guard lock(mutex_);
    return fetched_ahead_.insert(key).second;
  }

 private:
  const Sources& sources_;
  std::shared_ptr<const WheelStore> store_;
  Memo<ReleaseList> releases_;
  mutable std::mutex mutex_;
  mutable std::unordered_set<std::string> fetched_ahead_;
};

/// A wheel on this machine, for `PythonSource::open`.
ReleaseFile local_wheel(const std::filesystem::path& path);

/// The wheel at a direct URL, which may end in `#sha256=HEX`. Throws Error unless it is an http or https URL.
ReleaseFile remote_wheel(const std::string& url);

/// The wheel that pip would install for a requirement on the command line, such as `acme==1.2` or `acme @ URL`, or
/// for a wheel's URL. Throws an Error that says where it looked.
ReleaseFile find_wheel(const PythonSource& python, const std::string& requirement, const Interpreter& interpreter);

}  // namespace abibot
