#pragma once

#include <set>
#include <string>
#include <vector>

#include "abibot/header_changes.hpp"

namespace abibot {

/// What programs really take from the old library, and what the new one still gives them. Without exports, it goes by
/// the headers alone. The arguments must outlive it.
class Linking {
 public:
  Linking(const HeaderModel& before, const HeaderModel& after, const Exports& exports);

  /// The old library has a symbol for it.
  bool has_symbol(const Function& old) const;
  bool has_symbol(const Variable& old) const;
  /// The new library is known to define each form that the old one did, in the version that programs ask for.
  bool is_still_served(const std::vector<std::string>& symbols) const;
  /// It does so for earlier programs only, and gives new ones another version.
  bool is_served_as_older(const std::vector<std::string>& symbols) const;
  /// The old library defined it, and the new one is known not to, though the new headers declare it as `next`.
  bool is_dropped(const Declared& next, const std::vector<std::string>& symbols) const;

 private:
  /// The headers of which the libraries at hand can speak. A package may ship headers whose library is in another.
  struct Coverage {
    Coverage(const HeaderModel& model, const ByName<Export>& exports);
    bool covers(const Declared& declared) const;

    /// Headers that declare an export, and for each export its header's folder and its leading word.
    std::set<std::string> keys;
  };

  bool is_exported(const Declared& old, const std::vector<std::string>& symbols) const;
  bool lost_an_instantiation(const Function& pattern) const;

  const Exports& exports_;
  const Coverage old_coverage_;
  const Coverage new_coverage_;
  /// The names of the overload sets that have a probe.
  std::set<std::string> probes_;
  /// The old library's exports of templates that the new one lacks.
  std::vector<std::string_view> lost_;
};

}  // namespace abibot
