#include "analyzers/header/plan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/platforms.hpp"
#include "analyzers/header/scan.hpp"

namespace abibot {
namespace {

using Scans = std::map<std::string, HeaderScan>;

/// `c`, `c++`, or empty if the options leave it open.
std::string stated_language(const HeaderOptions& options) {
  if (options.standard.empty()) return options.language;
  std::string implied = contains(options.standard, "++") ? "c++" : "c";
  if (!options.language.empty() && options.language != implied) {
    throw Error(fmt::format("{} is no standard of the language {}", options.standard, options.language),
                Error::Kind::usage);
  }
  return implied;
}

std::optional<std::string> included_file(const HeaderFiles& files, const std::string& path, const std::string& name) {
  auto target = resolve_path(folder_of(path), name);
  if (target && files.read(*target) != nullptr) return target;
  return contains(name, ".") ? files.find(name) : std::nullopt;
}

/// Scans the entries and all that they may include. `included` gets the files that another includes.
Scans scan_closure(const HeaderFiles& files, std::vector<std::string> pending, std::set<std::string>& included) {
  Scans scans;
  while (!pending.empty()) {
    const std::string path = std::move(pending.back());
    pending.pop_back();
    const std::string* text = files.read(path);
    if (text == nullptr || scans.contains(path)) continue;
    for (const auto& name : (scans[path] = scan_header(*text)).includes) {
      const auto target = included_file(files, path, name);
      if (target && *target != path && included.insert(*target).second) pending.push_back(*target);
    }
  }
  return scans;
}

/// The headers that cannot be compiled for the platform, whatever is defined, and those that always include them.
std::set<std::string> foreign_headers(const HeaderFiles& files, const Scans& scans) {
  std::vector<std::string> pending;
  std::multimap<std::string, std::string> includers;
  std::set<std::string> foreign;
  for (const auto& [path, scan] : scans) {
    for (const auto& name : scan.certain_includes) {
      if (const auto target = included_file(files, path, name); target && *target != path) {
        includers.emplace(*target, path);
      } else if (is_foreign_include(name, files.options().platform)) {
        pending.push_back(path);
      }
    }
  }
  while (!pending.empty()) {
    const std::string path = std::move(pending.back());
    pending.pop_back();
    if (!foreign.insert(path).second) continue;
    for (auto [entry, end] = includers.equal_range(path); entry != end; ++entry) pending.push_back(entry->second);
  }
  // Whether these harm an includer shows when that is read.
  for (const auto& [path, scan] : scans) {
    if (scan.is_foreign || (scan.is_withdrawn && !files.refusal(path))) foreign.insert(path);
  }
  return foreign;
}

/// The headers that open a namespace and include the standard library before it, and that another includes within its
/// own. That works only because its users have included them before.
std::set<std::string> expected_first(const HeaderFiles& files, const Scans& scans) {
  std::set<std::string> paths;
  for (const auto& [path, scan] : scans) {
    for (const auto& name : scan.nested_includes) {
      const auto target = included_file(files, path, name);
      const auto other = target ? scans.find(*target) : scans.end();
      if (other != scans.end() && other->second.has_namespace &&
          std::ranges::any_of(other->second.includes, [](const std::string& one) { return !contains(one, "."); })) {
        paths.insert(*target);
      }
    }
  }
  return paths;
}

bool is_given(const HeaderOptions& options, std::string_view macro) {
  return std::ranges::any_of(options.defines, [&](const auto& given) { return split(given, '=')[0] == macro; });
}

bool is_known(const Scans& scans, const std::string& macro) {
  return std::ranges::any_of(scans, [&](const auto& entry) { return entry.second.macros.contains(macro); });
}

std::vector<std::string> undefined_export_marks(const Scans& scans, const HeaderOptions& options) {
  std::set<std::string> marks;
  for (const auto& [path, scan] : scans) marks.insert(scan.export_marks.begin(), scan.export_marks.end());
  std::vector<std::string> defines;
  for (const auto& mark : marks) {
    if (!is_given(options, mark) && !is_known(scans, mark)) defines.push_back(mark + "=");
  }
  return defines;
}

}  // namespace

ReadingPlan plan_reading(const HeaderFiles& files) {
  const HeaderOptions& options = files.options();
  const std::string language = stated_language(options);
  auto entries = files.entries();
  if (entries.empty()) {
    const auto& wanted = options.umbrella.empty() ? options.paths : options.umbrella;
    throw Error(wanted.empty() ? "there is no header" : "there is no header at " + prose_list(wanted, "or"),
                Error::Kind::absent);
  }
  ReadingPlan plan;
  std::set<std::string> included;
  Scans scans;
  // Scanning a very large tree is not worth its time where the options say all that is needed.
  if (!options.binary_only || options.umbrella.empty() || language.empty()) {
    scans = scan_closure(files, entries, included);
  }
  const auto foreign = foreign_headers(files, scans);
  const auto is_foreign = [&](const std::string& path) { return foreign.contains(path); };
  // With nothing else to read, saying why they fail is of more use than an empty answer.
  if (!std::ranges::all_of(entries, is_foreign)) std::erase_if(entries, is_foreign);
  std::ranges::stable_partition(entries, [&](const std::string& path) { return !included.contains(path); });
  const auto first = expected_first(files, scans);
  std::ranges::stable_partition(entries, [&](const std::string& path) { return first.contains(path); });
  plan.defines = undefined_export_marks(scans, options);
  for (const std::string& define : options.package_defines) {
    const std::string macro(split(define, '=')[0]);
    if (!is_given(options, macro) && is_known(scans, macro)) plan.defines.push_back(define);
  }
  if (std::ranges::any_of(scans, [](const auto& entry) { return entry.second.is_cxx20; })) {
    plan.cxx_standard = "gnu++20";
  }
  if (!options.standard.empty()) (language == "c" ? plan.c_standard : plan.cxx_standard) = options.standard;

  // Where C++ headers end in `.h` too, that ending is no sign of C.
  const bool h_is_cxx =
      std::ranges::any_of(entries, [&](const std::string& path) { return path.ends_with(".h") && scans[path].is_cxx; });
  for (const auto& path : entries) {
    const bool cxx = language.empty() ? h_is_cxx || !path.ends_with(".h") : language == "c++";
    (cxx ? plan.cxx_headers : plan.c_headers).push_back(path);
  }
  return plan;
}

}  // namespace abibot
