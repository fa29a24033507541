#include "bot/verify/repeat_install.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/python/places.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

bool comes_from_index(const Installed* installed) {
  return installed != nullptr && installed->origin != Installed::Origin::stated && !installed->package &&
         !installed->version.empty();
}

std::string request_of(const Installed& installed) {
  const bool direct = installed.is_pinned() && !installed.pin->url.empty() && installed.file;
  return direct ? display_url(installed.file->address) : installed.name + "==" + installed.version;
}

/// Whether pip would install the distribution's requirements without moving any of `names`.
bool installs_plainly(const Environment& environment, const Installed& installed,
                      const std::vector<std::string>& names) {
  if (installed.is_pinned() && installed.pin->no_deps && installed.pin->role != PinRole::lock) return false;
  return std::ranges::all_of(installed.requirements, [&](const Requirement& requirement) {
    return !has(names, requirement.name) || meets(*environment.find(requirement.name), requirement.specifier);
  });
}

}  // namespace

std::vector<std::string> index_options(const Config& config, const Installed& distribution) {
  const PackagePlaces places = places_for(config, distribution.index, distribution.name);
  std::vector<std::string> words;
  const auto add = [&](std::string_view option, const std::string& url) {
    if (is_url(url)) words.push_back(fmt::format("{}={}", option, display_url(url)));
  };
  // The configured sources stand for the index that the reader's own pip knows.
  bool has_default = std::ranges::any_of(places.indexes, [](const auto& group) {
    return std::ranges::count(group, PackagePlace::Kind::configured, &PackagePlace::kind) > 0;
  });
  for (const auto& group : places.indexes) {
    if (group.empty() || group.front().kind == PackagePlace::Kind::configured) continue;
    add(std::exchange(has_default, true) ? "--extra-index-url" : "--index-url", group.front().address);
  }
  for (const auto& place : places.links) add("--find-links", place.address);
  return words;
}

std::vector<std::string> install_commands(const Environment& environment, const std::vector<std::string>& names,
                                          const Config& config, const std::string& pip) {
  std::set<std::vector<std::string>> sources;
  Names all = environment.dependencies_of({names.begin(), names.end()});
  all.insert(names.begin(), names.end());
  std::erase_if(all, [&](const std::string& name) { return !comes_from_index(environment.find(name)); });
  for (const auto& name : all) sources.insert(index_options(config, *environment.find(name)));

  // pip takes one set of indexes for a whole command. With several, every dependency has to be named.
  const bool one_source = sources.size() == 1;
  std::map<std::pair<bool, std::vector<std::string>>, std::vector<std::string>> requests;
  for (const auto& name : one_source ? names : std::vector(all.begin(), all.end())) {
    if (!all.contains(name)) continue;
    const Installed& installed = *environment.find(name);
    const bool alone = !one_source || !installs_plainly(environment, installed, names);
    requests[{alone, index_options(config, installed)}].push_back(request_of(installed));
  }
  std::vector<std::string> commands;
  for (const auto& [how, requested] : requests) {
    std::vector<std::string> words = how.second;
    extend(words, requested);
    commands.push_back(pip + (how.first ? " --no-deps " : " ") + shell_join(words));
  }
  return commands;
}

}  // namespace abibot
