#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "bot/builds/stated/stated.hpp"
#include "bot/builds/stated/value.hpp"

namespace abibot::stated {

inline constexpr std::size_t kMostStatedBuilds = 2000;
/// Jobs, matrix rows, steps, scripts and Makefile rules that are followed in one repository.
inline constexpr std::size_t kMostRuns = 20'000;

/// What the readers of one commit share.
class Reading {
 public:
  /// `candidates` are the paths that `may_state_builds` accepts.
  Reading(const Files& files, const std::vector<std::string>& candidates);

  const Files& files() const { return files_; }
  /// A YAML or JSON file, parsed once. Throws Error.
  const Value& document(const std::string& path);
  /// Makes a value that was put together from documents last as long as they do.
  const Value& keep(Value value) { return kept_.emplace_back(std::move(value)); }

  /// Whether the text may lead to a build: it names a build command, or a script or Makefile that may. Most CI jobs and
  /// scripts do not, and are not followed.
  bool may_build(std::string_view text) const;
  /// The same for a part of a document, of which the answer is kept.
  bool may_build(const Value& value);
  bool file_may_build(const std::string& path) const { return builders_.contains(path); }
  /// The script or Makefile may build, but only through another.
  bool only_delegates(const std::string& path) const { return delegates_.contains(path); }

  /// Records that another file made this one build, so that its defaults do not count.
  void mark_used(const std::string& path) { used_.insert(path); }
  bool was_used(const std::string& path) const { return used_.contains(path); }

  /// Both throw a `limit` Error.
  void count_run();
  void add(Build build);

  /// An Error that the work throws becomes a problem, at `location` unless it has a line of its own.
  void attempt(const Location& location, const std::function<void()>& work);

  StatedBuilds take();

 private:
  const Files& files_;
  std::map<std::string, Value> documents_;
  std::deque<Value> kept_;
  std::map<const Value*, bool> building_;
  std::set<std::string> builders_;
  std::set<std::string> delegates_;
  /// The words by which `builders_` are called.
  std::set<std::string, std::less<>> callees_;
  std::set<std::string> used_;
  /// Those that differ only in their arguments and tags share a key.
  std::map<std::string, std::vector<Build>> builds_;
  std::set<Problem> problems_;
  std::size_t build_count_ = 0;
  std::size_t runs_ = 0;
};

}  // namespace abibot::stated
