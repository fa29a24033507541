#include "bot/sources/python/places.hpp"

#include <set>
#include <string>
#include <vector>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

/// The index from which `--torch-backend` takes the distribution; empty if the option does not concern it.
std::string backend_index(const Config& config, const std::string& backend, const std::string& name) {
  for (const auto& [library_name, library] : config.libraries) {
    if (backend.empty() || !has(library.backend_wheels, name)) continue;
    // With `auto` the driver of the machine that builds decides, so the address stays unknown.
    return replace_all(library.backend_index, "{backend}", backend == "auto" ? "$auto" : backend);
  }
  return {};
}

}  // namespace

PackagePlaces places_for(const Config& config, const IndexOptions& options, const std::string& name) {
  PackagePlaces places;
  std::set<std::string> seen;
  const auto add = [&](std::vector<PackagePlace>& list, const std::string& address, PackagePlace::Kind kind) {
    if (seen.insert(without_final_slash(address)).second) list.push_back({address, kind});
  };
  const auto add_index = [&](const std::string& address) {
    add(places.indexes.emplace_back(), address,
        has(options.find_links, address) ? PackagePlace::Kind::links : PackagePlace::Kind::index);
  };
  const auto add_default = [&] {
    if (!options.index_url.empty()) return add_index(options.index_url);
    auto& group = places.indexes.emplace_back();
    for (const auto& address : config.sources.python) add(group, address, PackagePlace::Kind::configured);
  };

  for (const auto& address : options.find_links) {
    // uv's flat index is both.
    const bool is_index = !options.no_index && (address == options.index_url || has(options.extra_index_urls, address));
    if (!is_index) add(places.links, address, PackagePlace::Kind::links);
  }
  if (options.no_index) return places;
  if (const auto address = backend_index(config, options.torch_backend, name); !address.empty()) {
    add_index(address);
    return places;
  }
  const bool default_first = options.strategy == IndexStrategy::best_match;
  if (default_first) add_default();
  for (const auto& address : options.extra_index_urls) add_index(address);
  if (!default_first) add_default();
  return places;
}

}  // namespace abibot
