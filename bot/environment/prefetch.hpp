#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "analyzers/base/system/fetch_queue.hpp"
#include "bot/environment/resolver.hpp"

namespace abibot {

/// Has what the resolver will probably ask for fetched side by side, since the resolver itself decides one name after
/// another. It changes no result: a wrong guess costs a request, and a failure is met again by whoever needs that file.
class Prefetcher {
 public:
  /// Whether the install would ask the sources about a name with these demands, and not keep what is installed.
  using NeedsSources = std::function<bool(const std::vector<Demand>&)>;

  /// The references must outlive it.
  Prefetcher(const PythonSource& python, const Environment& environment, const Install& install, const Demands& demands,
             NeedsSources needs_sources)
      : python_(python),
        environment_(environment),
        install_(install),
        demands_(demands),
        needs_sources_(std::move(needs_sources)) {}

  /// Fetches each name's page and its likeliest release's metadata, and so on for all that those require.
  void fetch(const std::vector<std::string>& names);
  /// Notes in the cache which dependencies the install led to. The next one with the same names then asks for all their
  /// pages at once, and not level by level.
  void remember(const Resolution& resolution) const;

 private:
  void add(std::vector<Demand> demands);
  void add_dependencies(const std::vector<Demand>& demands);
  void add_remembered();

  const PythonSource& python_;
  const Environment& environment_;
  const Install& install_;
  const Demands& demands_;
  NeedsSources needs_sources_;
  FetchQueue queue_;
  std::atomic<std::size_t> added_ = 0;
  /// Empty unless this install is the first of its kind in the process.
  std::string cache_key_;
  bool started_ = false;
};

}  // namespace abibot
