#include "bot/recipe/sources.hpp"

#include <algorithm>
#include <array>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/gitmodules.hpp"
#include "bot/formats/requirement_pin.hpp"
#include "bot/sources/url.hpp"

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

/// The entry whose repository this is, else one of that name which has no repository.
const Library* library_at(const Config& config, const std::string& url, const std::string& name) {
  for (const auto& [library_name, library] : config.libraries) {
    if (!library.git.empty() && repository_key(library.git) == repository_key(url)) return &library;
  }
  const auto named = config.libraries.find(lower(name));
  return named != config.libraries.end() && named->second.git.empty() ? &named->second : nullptr;
}

/// The words of an archive's name before its version, platform or kind: `acme-tools` of `acme_tools-linux-1.2.tgz`. If
/// the catalogue has them without a leading `lib`, it is that name.
std::string library_of_archive(const Config& config, const std::string& file) {
  static const auto kKinds = split_words(
      "linux ubuntu manylinux x64 x86 amd64 aarch64 arm64 cxx11 shared static cpu gpu sdk dev devel src source bin");
  const auto ends_name = [](std::string_view word) {
    const std::size_t digit = word.find_first_of("0123456789");
    return digit == 0 || (digit == 1 && contains("vn", word.substr(0, 1))) ||
           has(kKinds, word.substr(0, word.find('.')));
  };
  std::string name;
  for (const std::string_view word : split(file, '-')) {
    if (!name.empty() && ends_name(word)) break;
    name.append(name.empty() ? "" : "-").append(word);
  }
  return name.starts_with("lib") && config.libraries.contains(name.substr(3)) ? name.substr(3) : name;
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
  if (const Library* library = library_at(config, url, name);
      library != nullptr && (!library->git.empty() || !library->crates.empty()))
    pin.name = pin.library = library->name;
  return source;
}

/// The first numbers with a dot between them that start a word, such as `1.2.0` of `libacme-x64-v1.2.0%2Bcpu.zip`.
std::string_view version_in(std::string_view text) {
  for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789.", at), text.size());
    const auto numbers = text.substr(at, text.find_last_not_of('.', end - 1) + 1 - at);
    const std::size_t word = at > 0 && contains("vn", text.substr(at - 1, 1)) ? at - 1 : at;
    if (contains(numbers, ".") && (word == 0 || contains("-_/", text.substr(word - 1, 1)))) return numbers;
    at = end;
  }
  return {};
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

void note_archive(const BuildSession& session, BuildStage& stage, const PlacedText& url) {
  if (is_unknown(url.text) || url.gap || !is_archive_url(url.text)) return;
  const Config& config = session.files.config();
  const std::string_view path = std::string_view(url.text).substr(0, url.text.find_first_of("?#"));
  const BuildArtifact source = archive_source(url);
  // A forge names the archive of a tag after the tag alone.
  const bool of_tag = contains(path, "/archive/" + source.revision.text) || contains(path, "/archive/refs/tags/");
  std::string_view version = version_in(base_name(path));
  if (version.empty()) version = version_in(base_name(folder_of(path)));
  if (version.empty()) return;
  Pin pin{PinKind::sdk, library_of_archive(config, replace_all(lower(base_name(path)), "_", "-")),
          std::string(version)};
  if (of_tag) {
    const Library* library = library_at(config, source.url.text, repository_name(source.url.text));
    pin.name = library != nullptr ? library->name : lower(repository_name(source.url.text));
  }
  pin.url = url.text;
  name_library(pin, config);
  // Each place that spells the version is a pin, so that an edit moves them all.
  const auto is_digit = [&](std::size_t at) { return at < path.size() && contains("0123456789", path.substr(at, 1)); };
  for (auto at = path.find('/', path.find("://") + 3); (at = path.find(version, at)) != std::string_view::npos;
       at += version.size()) {
    if (is_digit(at - 1) || is_digit(at + version.size())) continue;
    place_pin(pin, url, at);
    add_once(stage.archives, pin);
  }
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
