#include "bot/sources/sdk/crate_source.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "abibot/binding.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/tag.hpp"

namespace abibot {
namespace {

bool is_manifest(std::string_view path) {
  return base_name(path) == "Cargo.toml";
}

Crate crate_in(const Checkout& checkout, const std::string& name, const std::string& folder) {
  const auto tree = checkout.repository.object_id(checkout.commit, folder);
  if (!tree) throw Error(fmt::format("{} has no folder {}", code(checkout.ref), code(folder)), Error::Kind::absent);
  const auto files = [checkout, folder] {
    FileTree found;
    const std::size_t start = folder.empty() ? 0 : folder.size() + 1;
    const std::vector<GitFile> all = checkout.repository.list(checkout.commit, folder);
    std::set<std::string_view> manifests;
    for (const auto& file : all) {
      if (is_manifest(file.path)) manifests.insert(folder_of(file.path));
    }
    const auto wanted = [&](std::string_view path) {
      if (path.size() <= start || !is_binding_source(path.substr(start))) return false;
      // As in `cargo package`, a folder with a manifest of its own is another package.
      for (auto above = folder_of(path); above.size() > folder.size(); above = folder_of(above)) {
        if (manifests.contains(above)) return false;
      }
      return true;
    };
    for (const auto& file : all) {
      if (!wanted(file.path)) continue;
      auto bytes = file.link ? checkout.repository.read(checkout.commit, file.path) : checkout.repository.read(file);
      if (bytes) found[file.path.substr(start)] = *std::move(bytes);
    }
    return found;
  };
  return {.name = name,
          .label = checkout.ref,
          .key = "git:" + *tree,
          .checkout = checkout,
          .folder = folder,
          .files = files};
}

/// Cargo takes a git dependency from whichever manifest in the repository has its name.
std::string folder_of_crate(const Checkout& checkout, const std::string& name) {
  for (const auto& file : checkout.repository.list(checkout.commit, "", is_manifest)) {
    const auto manifest = replace_all(replace_all(checkout.repository.read(file), " ", ""), "'", "\"");
    if (contains(manifest, "\nname=\"" + name + "\"")) return std::string(folder_of(file.path));
  }
  throw Error(fmt::format("{} has no crate {}", code(checkout.ref), code(name)), Error::Kind::absent);
}

/// The lock entry that is nearest above the manifest, among those that fit.
const Pin* lock_entry_for(const Pin& requirement, const std::vector<Pin>& pins,
                          const std::function<bool(const Pin&)>& fits) {
  const Pin* best = nullptr;
  const auto nearness = [&](const Pin& lock) {
    const auto folder = folder_of(lock.location.file);
    return folder.empty() || requirement.location.file.starts_with(std::string(folder) + "/") ? folder.size() + 1 : 0;
  };
  for (const auto& pin : pins) {
    if (pin.role != PinRole::lock || pin.name != requirement.name || !fits(pin)) continue;
    if (best == nullptr || nearness(pin) > nearness(*best)) best = &pin;
  }
  return best;
}

std::optional<CargoVersion> cargo_version_of(const SdkRelease& release) {
  auto numbers = release.version.release;
  if (numbers.size() > 3 || release.version.post || release.version.dev) return std::nullopt;
  numbers.resize(3);
  const auto& pre = release.version.pre;
  return CargoVersion{numbers[0], numbers[1], numbers[2], pre ? pre->first + std::to_string(pre->second) : ""};
}

}  // namespace

const CrateReleases& CrateSource::releases(const Library& library, const std::string& name) const {
  return releases_.get(name, [&] {
    CrateReleases list;
    const bool has_stand_in = !library.crate_path.empty() && has(library.crates, name);
    try {
      list.releases = registry_releases(upstream_.sources(), name);
    } catch (const Error& error) {
      if ((!error.out_of_reach() && error.kind() != Error::Kind::absent) || !has_stand_in) throw;
      list.stand_in = error.what();
      list.stand_in_kind = error.kind();
      for (const auto& tag : upstream_.releases(library)) {
        if (const auto version = cargo_version_of(tag)) list.releases.push_back({*version});
      }
    }
    return list;
  });
}

Crate CrateSource::release(const Library& library, const std::string& name, const CargoVersion& version) const {
  const auto& list = releases(library, name);
  const auto label = to_string(version);
  if (!list.stand_in.empty()) {
    const auto wanted = parse_python_version(label);
    Crate crate;
    try {
      if (!wanted) throw Error("no git tag can stand in for version " + label, Error::Kind::absent);
      crate = crate_in(upstream_.checkout(library, upstream_.release(library, *wanted)), name, library.crate_path);
    } catch (const Error& error) {
      // That the tags lack a version does not show that the registry does.
      if (error.kind() != Error::Kind::absent) throw;
      throw Error(fmt::format("{}, and {}", list.stand_in, error.what()), list.stand_in_kind);
    }
    crate.evidence = fmt::format("{} at the git tag {} stands in for the published {} {} ({}).",
                                 code(library.crate_path), crate.label, code(name), label, list.stand_in);
    crate.label = label;
    crate.version = version;
    if (list.stand_in_kind == Error::Kind::unavailable) crate.outage = Error(list.stand_in, list.stand_in_kind);
    return crate;
  }
  const auto found = std::ranges::find(list.releases, version, &CrateRelease::version);
  if (found == list.releases.end()) throw Error("the registry has no version " + label, Error::Kind::absent);
  return {.name = name,
          .label = label,
          .version = version,
          .key = "sha256:" + found->checksum,
          .evidence = fmt::format("{} {} from the registry, checksum {}.", code(name), label,
                                  code(found->checksum.substr(0, 12))),
          .files = [this, name, entry = *found] { return download_crate(upstream_.sources(), name, entry); }};
}

Crate CrateSource::from_git(const Library& library, const Pin& pin, const std::vector<Pin>& pins) const {
  const Pin* lock = lock_entry_for(pin, pins, [&](const Pin& entry) {
    return !entry.url.empty() && (!is_commit_id(pin.revision) || entry.revision.starts_with(pin.revision));
  });
  const auto& revision = lock != nullptr ? lock->revision : pin.revision;
  const auto checkout = [&] {
    try {
      return upstream_.at_url(pin.url, revision);
    } catch (const Error& own) {
      // A commit id means the same files in any repository.
      if (!is_commit_id(revision) || library.git.empty()) throw;
      try {
        return upstream_.at(library, revision);
      } catch (const Error& other) {
        throw Error(fmt::format("{}, and {}", own.what(), other.what()), own.kind());
      }
    }
  }();
  auto crate = crate_in(checkout, pin.name, folder_of_crate(checkout, pin.name));
  crate.label = short_ref(crate.label);
  crate.evidence =
      fmt::format("{} from {} at {}.", code(pin.name), display_url(pin.url), code(checkout.commit.substr(0, 10)));
  return crate;
}

Crate CrateSource::resolve(const Library& library, const Pin& requirement, const std::vector<Pin>& pins,
                           const Checkout& project) const {
  const auto patch = std::ranges::find_if(
      pins, [&](const Pin& pin) { return pin.role == PinRole::patch && pin.name == requirement.name; });
  const Pin& pin = patch != pins.end() ? *patch : requirement;
  if (!pin.url.empty()) return from_git(library, pin, pins);
  if (!pin.path.empty()) {
    auto crate = crate_in(project, pin.name, pin.path == "." ? "" : pin.path);
    crate.label = pin.path == "." ? "./" : "./" + pin.path;
    crate.evidence = fmt::format("{} from this repository's {}.", code(pin.name), code(pin.path));
    return crate;
  }

  const auto range = parse_cargo_requirement(pin.role == PinRole::lock ? "=" + pin.text : pin.text);
  const Pin* lock = lock_entry_for(pin, pins, [&](const Pin& entry) {
    const auto version = parse_cargo_version(entry.text);
    return entry.url.empty() && version && range.allows(*version);
  });
  if (lock != nullptr) {
    auto crate = release(library, pin.name, *parse_cargo_version(lock->text));
    if (crate.key.starts_with("sha256:") && !lock->hashes.empty() && !has(lock->hashes, crate.key)) {
      throw Error(
          fmt::format("the checksum at {} is not the registry's for {}", code(to_string(lock->location)), crate.label));
    }
    return crate;
  }
  if (const auto exact = range.exact()) return release(library, pin.name, *exact);
  const auto& list = releases(library, pin.name);
  for (const auto& candidate : list.releases) {
    if (!candidate.yanked && range.allows(candidate.version)) return release(library, pin.name, candidate.version);
  }
  if (list.stand_in.empty()) throw Error("no release meets " + code(pin.text), Error::Kind::absent);
  throw Error(fmt::format("{}, and no git tag meets {}", list.stand_in, code(pin.text)), list.stand_in_kind);
}

}  // namespace abibot
