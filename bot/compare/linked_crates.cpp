#include "bot/compare/linked_crates.hpp"

#include <algorithm>
#include <map>

#include "analyzers/base/system/fetch_queue.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/compare/pairs.hpp"
#include "bot/config/packaged.hpp"
#include "bot/sources/sdk/crate_outline.hpp"

namespace abibot {
namespace {

/// As `links`, a crate and a project all spell it: `acme` for `libAcme`.
std::string bare_library_name(std::string_view name) {
  const std::string plain = normalize_name(name);
  return plain.starts_with("lib") ? plain.substr(3) : plain;
}

/// The catalogue's name for each, or the name that its clone or archive gives it, by its bare name.
std::map<std::string, std::string> provided_libraries(const Config& config,
                                                      const std::vector<const Snapshot*>& snapshots) {
  std::map<std::string, std::string> provided;
  for (const Snapshot* snapshot : snapshots) {
    for (const Target& target : snapshot->pins.targets) {
      for (const auto* pins : {&target.pins, &target.archives}) {
        for (const Pin& pin : *pins) {
          const bool is_wheel =
              pin.kind == PinKind::wheel && !pin.library.empty() && is_packaged(config.libraries.at(pin.library));
          const std::string& name = pin.library.empty() ? pin.name : pin.library;
          if (pin.kind == PinKind::sdk || is_wheel) provided.emplace(bare_library_name(name), name);
        }
      }
    }
  }
  return provided;
}

/// The index tells it of most crates, which then need no download.
std::string links_of(const CrateSource& crates, const Cache& cache, const Pin& pin, const Checkout& project) {
  const Library none;
  const auto read = [&] {
    const Crate crate = crates.resolve(none, pin, {pin}, project);
    if (!crate.checkout) {
      const auto& releases = crates.releases(none, pin.name).releases;
      const auto release = std::ranges::find(releases, *crate.version, &CrateRelease::version);
      if (release->links) return *release->links;
    }
    return outline_of(cache, crate).links;
  };
  return pin.hashes.empty() ? read() : cache.remember_bytes("crate-links/1/" + pin.hashes.front(), read);
}

}  // namespace

bool may_move_linked_crates(const Snapshot& base, const Snapshot& head, const Config& config) {
  if (head.pins.linking_crates.empty()) return false;
  const auto archives = [](const Snapshot& side) {
    Names urls;
    for (const Target& target : side.pins.targets) {
      for (const Pin& archive : target.archives) urls.insert(archive.url);
    }
    return urls;
  };
  return base.pins.linking_crates != head.pins.linking_crates || archives(base) != archives(head) ||
         !changed_targets(base, head, config).empty();
}

std::optional<Sources> with_linked_crates(const Sources& sources, const std::vector<const Snapshot*>& snapshots) {
  const auto provided = provided_libraries(sources.config, snapshots);
  if (provided.empty()) return std::nullopt;
  const auto namesake = [&](const Pin& pin) {
    const std::string name = bare_library_name(pin.name) + "-";
    return std::ranges::find_if(provided, [&](const auto& entry) { return name.starts_with(entry.first + "-"); });
  };
  std::map<std::string, std::pair<const Pin*, const Checkout*>> by_name;
  for (const Snapshot* snapshot : snapshots) {
    for (const Pin& pin : snapshot->pins.linking_crates) {
      // A repository is too much to fetch on a mere chance.
      if (pin.url.empty() || namesake(pin) != provided.end()) by_name[pin.name] = {&pin, &snapshot->checkout};
    }
  }
  const std::vector<decltype(by_name)::value_type> candidates(by_name.begin(), by_name.end());
  std::vector<std::string> libraries(candidates.size());
  const Upstream upstream(sources);
  const CrateSource crates(upstream);
  const auto look_up = [&](std::size_t i) {
    const auto [pin, project] = candidates[i].second;
    auto found = provided.end();
    try {
      found = provided.find(bare_library_name(links_of(crates, sources.cache, *pin, *project)));
    } catch (const Error&) {
      found = namesake(*pin);  // The check meets the same failure, and lists it.
    }
    if (found != provided.end()) libraries[i] = found->second;
  };
  parallel_fetch(candidates.size(), look_up);

  std::optional<Sources> extended;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (libraries[i].empty()) continue;
    if (!extended) extended.emplace(sources);
    Library& library = extended->config.libraries[libraries[i]];
    library.name = libraries[i];
    library.crates.push_back(candidates[i].first);
  }
  return extended;
}

}  // namespace abibot
