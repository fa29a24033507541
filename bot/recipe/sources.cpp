#include "bot/recipe/sources.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/gitmodules.hpp"
#include "bot/formats/requirement_pin.hpp"

namespace abibot {
namespace {

/// `owner/name` in lower case. The host is left out, since builds often go through a mirror.
std::string repository_key(std::string_view address) {
  const std::string name = repository_name(address);
  return lower(repository_name(address.substr(0, address.rfind(name))) + "/" + name);
}

/// The distribution that a folder of this name builds. Repositories such as `pyacme` and `vision` build `acme` and its
/// companion `acmevision`.
std::string package_of(const Config& config, const std::string& name) {
  for (const auto& [library_name, library] : config.libraries) {
    if (!library.wheels.empty() && name == "py" + library.wheels.front()) return library.wheels.front();
    if (has(library.companions, library_name + name)) return library_name + name;
  }
  return name;
}

ForeignSource foreign_source(const Config& config, const std::string& url, const PlacedText& revision,
                             std::string_view inner) {
  const std::string name = repository_name(url);
  const bool is_top = inner.empty() || has(std::array{"python", "src", "bindings"}, base_name(inner));
  ForeignSource source{shown(url), shown(revision.text),
                       is_unknown(name) ? "" : package_of(config, normalize_name(is_top ? name : base_name(inner)))};
  if (revision.text.empty() || is_unknown(revision.text + name)) return source;
  // In `v${VERSION}` the version is what is written as a value, and the catalogue knows its tag.
  const std::size_t start = revision.text.starts_with('v') && !revision.unbroken(0, 2) ? 1 : 0;
  Pin& pin = source.pin.emplace(Pin{PinKind::sdk, lower(name), revision.text.substr(start)});
  place_pin(pin, revision, start);
  pin.url = source.address;
  for (const auto& [library_name, library] : config.libraries) {
    if (!library.git.empty() && repository_key(library.git) == repository_key(url))
      pin.name = pin.library = library_name;
  }
  return source;
}

bool is_own_repository(ParsedFiles& files, const std::string& url) {
  const std::string name = normalize_name(repository_name(url));
  return std::ranges::any_of(files.named(), [&](const auto& entry) {
    const auto& [path, file] = entry;
    return file.project && file.project->name == name && std::ranges::count(path, '/') <= 1;
  });
}

}  // namespace

std::optional<ForeignSource> source_at(const Invocation& call, const std::string& path) {
  const DiskFile file = call.stage.disk.find(path);
  const Config& config = call.session.files.config();
  if (const BuildArtifact* checkout = call.artifact_at(path, BuildArtifact::Kind::checkout)) {
    return foreign_source(config, checkout->url.text, checkout->revision, file.path);
  }
  if (file.kind != DiskFile::Kind::repository) return std::nullopt;
  for (const Submodule& submodule : read_submodules(call.session.files.files())) {
    if (lies_in(file.path, submodule.path)) {
      return foreign_source(config, submodule.url, computed_at(submodule.commit, submodule.location),
                            path_below(file.path, submodule.path));
    }
  }
  return std::nullopt;
}

BuildArtifact archive_source(const PlacedText& url) {
  std::string_view text = std::string_view(url.text).substr(0, url.text.find_first_of("?#"));
  for (const std::string_view ending : {".gz", ".xz", ".bz2", ".zst", ".tar", ".tgz", ".txz", ".zip"}) {
    if (text.ends_with(ending)) text.remove_suffix(ending.size());
  }
  for (const std::string_view middle : {"/archive/refs/tags/", "/archive/refs/heads/", "/-/archive/", "/archive/",
                                        "/releases/download/", "/tarball/", "/zipball/"}) {
    const auto at = text.find(middle);
    if (at == std::string_view::npos) continue;
    const auto rest = text.substr(at + middle.size());
    return {BuildArtifact::Kind::checkout, url.substr(0, at),
            url.substr(at + middle.size(), std::min(rest.find('/'), rest.size()))};
  }
  // `NAME-VERSION.tar.gz`.
  for (auto dash = text.find('-', text.rfind('/')); dash < text.size() - 1; dash = text.find('-', dash + 1)) {
    if (contains("0123456789", text.substr(dash + 1, 1)))
      return {BuildArtifact::Kind::checkout, url.substr(0, dash), url.substr(dash + 1, text.size() - dash - 1)};
  }
  return {BuildArtifact::Kind::checkout, url.substr(0, text.size())};
}

void add_clone(BuildSession& session, Disk& disk, const std::string& path, const PlacedText& url,
               const PlacedText& revision) {
  const bool is_branch = is_unknown(revision.text) || revision.gap ||
                         has(std::array{"", "main", "master", "develop", "dev", "HEAD"}, revision.text);
  disk.remove(path);
  if (is_branch && is_own_repository(session.files, url.text)) return disk.mount(path, "");
  add_artifact(session, disk, path, {BuildArtifact::Kind::checkout, url, revision});
}

std::vector<std::size_t> wheels_at(const Invocation& call, const std::string& path) {
  const Disk& disk = call.stage.disk;
  std::vector<std::size_t> found;
  const bool is_exact = call.artifact_at(path, BuildArtifact::Kind::wheels) != nullptr;
  for (const std::string& wheel :
       is_exact || disk.exists(path) ? std::vector{path} : disk.glob(absolute_path(path, "../*.whl"))) {
    if (call.artifact_at(wheel, BuildArtifact::Kind::wheels) != nullptr) found.push_back(disk.find(wheel).artifact);
  }
  return found;
}

bool note_compilation(const Invocation& call, const std::string& path) {
  const auto source = source_at(call, path);
  if (!source) return false;
  if (source->pin) add_once(call.stage.pins, *source->pin);
  const bool noted = std::ranges::any_of(call.stage.steps, [&](const HeldStep& held) {
    const auto* built = std::get_if<BuildFromSource>(&held.step.action);
    return built != nullptr && built->source == source->address && built->revision == source->revision;
  });
  if (!noted) call.add(BuildFromSource{.source = source->address, .revision = source->revision});
  return true;
}

}  // namespace abibot
