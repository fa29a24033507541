#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bot/environment/candidates.hpp"

namespace abibot {

/// The requirements that one install has met so far, and the order in which its installer decides their names. What is
/// added can be taken back to a mark.
class Demands {
 public:
  /// The install must outlive this. Its lock entries and overrides are noted; its other pins are for the caller to add.
  explicit Demands(const Install& install);

  void add(const Demand& demand);
  std::size_t mark() const { return trail_.size(); }
  void undo(std::size_t mark);

  /// A name is open while something asks for it and it is not decided.
  void set_decided(const std::string& name, bool decided);
  /// The next name to decide; null if none is open.
  const std::string* next() const;
  /// The names that were asked for since the last call.
  std::vector<std::string> take_new_names() { return std::exchange(new_names_, {}); }

  /// As they were made.
  const std::vector<Demand>& on(const std::string& name) const;
  /// As they bind: an override replaces the others, a lock entry that meets them joins them, and the pin of a
  /// requested name or an ignored requirement gives way to what was asked for before it.
  std::vector<Demand> binding(const std::string& name) const;
  std::vector<std::string> extras_of(const std::string& name) const;

  /// Ignores a dependent's requirement wherever it conflicts, so that the rest can still be checked. With an empty
  /// dependent, the name may go without a release.
  void ignore(const std::string& dependent, const std::string& name) { ignored_.emplace(dependent, name); }
  void ignore_all() { ignores_all_ = true; }
  bool is_ignored(const std::string& dependent, const std::string& name) const {
    return ignores_all_ || ignored_.contains({dependent, name});
  }
  bool is_overridden(const std::string& name) const { return overridden_.contains(name); }

 private:
  /// The tightness of its specifiers, its place among the requests, and the name. The least is decided first.
  using Priority = std::tuple<int, std::size_t, std::string>;

  struct Entry {
    std::vector<Demand> demands;
    bool decided = false;
    std::size_t first_seen = 0;
    /// Set while it is open.
    std::optional<Priority> priority;
  };

  void reorder(const std::string& name, Entry& entry);

  Installer installer_;
  std::multimap<std::string, const Pin*> locks_;
  Names overridden_;
  std::set<std::pair<std::string, std::string>> ignored_;
  bool ignores_all_ = false;
  std::map<std::string, Entry> entries_;
  std::set<Priority> open_;
  /// The name of each demand, in the order in which they were made.
  std::vector<std::string> trail_;
  std::vector<std::string> new_names_;
  std::size_t names_seen_ = 0;
};

}  // namespace abibot
