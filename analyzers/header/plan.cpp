#include "analyzers/header/plan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"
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

/// Scans the entries and all that they may include. `included` gets the files that another includes.
Scans scan_closure(const HeaderFiles& files, std::vector<std::string> pending, std::set<std::string>& included) {
  Scans scans;
  while (!pending.empty()) {
    const std::string path = std::move(pending.back());
    pending.pop_back();
    const std::string* text = files.read(path);
    if (text == nullptr || scans.contains(path)) continue;
    for (const auto& name : (scans[path] = scan_header(*text)).includes) {
      auto target = resolve_path(folder_of(path), name);
      if (!target || files.read(*target) == nullptr) target = contains(name, ".") ? files.find(name) : std::nullopt;
      if (target && *target != path && included.insert(*target).second) pending.push_back(*target);
    }
  }
  return scans;
}

std::vector<std::string> undefined_export_marks(const Scans& scans, const HeaderOptions& options) {
  std::set<std::string> marks;
  for (const auto& [path, scan] : scans) marks.insert(scan.export_marks.begin(), scan.export_marks.end());
  std::vector<std::string> defines;
  for (const auto& mark : marks) {
    const bool given = std::ranges::any_of(options.defines, [&](const auto& d) { return split(d, '=')[0] == mark; });
    if (!given && std::ranges::none_of(scans, [&](const auto& entry) { return entry.second.macros.contains(mark); })) {
      defines.push_back(mark + "=");
    }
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
  std::ranges::stable_partition(entries, [&](const std::string& path) { return !included.contains(path); });
  plan.defines = undefined_export_marks(scans, options);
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
