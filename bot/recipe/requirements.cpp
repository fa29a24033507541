#include "bot/recipe/requirements.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/requirement_pin.hpp"
#include "bot/recipe/environments.hpp"
#include "bot/recipe/recipe.hpp"
#include "bot/recipe/sources.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/marker.hpp"

namespace abibot {
namespace {

/// A line of a requirements file with pip's `${NAME}` filled in.
PlacedText with_variables(const PlacedText& line, const Shell& shell) {
  PlacedText text;
  for (std::size_t at = 0;;) {
    const auto open = line.text.find("${", at);
    const auto close = line.text.find('}', open);
    text.append(line.substr(at, close == std::string::npos ? close : open - at));
    if (close == std::string::npos) return text;
    text.append(shell.value(line.text.substr(open + 2, close - open - 2)));
    at = close + 1;
  }
}

/// The file of the repository that is most likely meant by a path which no step is seen to fill.
std::optional<std::string> likely_file(const Invocation& call, const std::string& written, const std::string& path) {
  if (call.stage.disk.find(path).kind != DiskFile::Kind::unknown || is_unknown(path) || is_url(written))
    return std::nullopt;
  const bool is_in_workdir = !written.starts_with('/') && call.shell.state.folder == call.stage.folder;
  for (std::size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1)) {
    const std::string ending = path.substr(slash + 1);
    // Any project in the image has a requirements.txt, so that name alone does not point to the repository's.
    if (ending == "requirements.txt" && !is_in_workdir) break;
    for (const auto folder : {folder_of(call.command.location.file), std::string_view()}) {
      if (auto file = resolve_path(folder, ending); file && call.session.files.files().is_file(*file)) return file;
    }
  }
  return std::nullopt;
}

}  // namespace

RequirementList::RequirementList(const Invocation& call, InstallerSettings settings, std::string prefix)
    : call_(call),
      settings_(std::move(settings)),
      prefix_(std::move(prefix)),
      no_deps_(has_option(settings_.options, "--no-deps")) {}

void RequirementList::add_named_files() {
  const std::string& folder = call_.shell.state.folder;
  for (const auto& [name, value, origin] : settings_.options) {
    if (name == "--editable") add_word(as_editable(value));
    if (name == "--requirement") add_file(value, PinRole::requirement, folder);
    if (name == "--constraint") add_file(value, PinRole::constraint, folder);
    if (name == "--override") add_file(value, PinRole::patch, folder);
    if (name != "--group") continue;
    const auto colon = value.text.rfind(':');
    const std::string file = colon == std::string::npos ? "pyproject.toml" : value.text.substr(0, colon);
    add_project(absolute_path(call_.shell.absolute(file), ".."),
                {{}, {normalize_name(value.text.substr(colon + 1))}, false}, false);
  }
}

void RequirementList::add_unknown(const std::string& text, const std::string& reason, bool past_limit) {
  add_once(requested_.unknown, Opaque{shown(text), reason, past_limit});
}

void RequirementList::add_word(const PlacedText& word) {
  if (trim(word.text).empty()) return;
  try {
    auto pin = word.gap && is_url(word.text) ? std::nullopt : requirement_pin(word);
    if (pin) return add_pin(std::move(*pin), call_.shell.state.folder);
    add_unknown({}, code(shorten(shown(word.text), 200)) + " holds a value that is not known");
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::limit) throw;
    // pip is given other words than these if an option that is not known takes a value, or a glob matches.
    const bool certain = !word.gap && word.text.find_first_of("=<>") != std::string::npos &&
                         !contains(word.text, "*") && !contains(word.text, "\\");
    if (!certain) return add_unknown({}, error.what());
    requested_.steps.push_back({RefusedLine{refused_name(word.text), error.what()}, word.locate(0)});
  }
}

void RequirementList::add_problems(const FilePins& file) {
  for (const Problem& problem : file.problems) {
    if (problem.refused.empty()) {
      add_unknown(problem.location.file,
                  fmt::format("{} could not be read in full: {}", code(problem.location.file), problem.cause),
                  problem.kind == Unchecked::Kind::limit);
    } else {
      requested_.steps.push_back({RefusedLine{problem.refused, problem.cause}, problem.location});
    }
  }
  for (const PlacedText& line : file.unresolved) {
    const PlacedText filled = with_variables(line, call_.shell);
    if (!is_unresolved(filled.text) && !filled.gap) {
      add_word(filled);
    } else {
      add_unknown(line.text, code(shorten(shown(trim(line.text)), 200)) + " holds a value that is not known");
    }
  }
}

void RequirementList::add_missing_file(const PlacedText& written, const std::string& path, bool included) {
  const std::string name = code(display_url(shown(written.text)));
  const Location place{written.locate(0).file, written.locate(0).line};
  const bool absent =
      call_.stage.disk.find(path).kind == DiskFile::Kind::absent && !written.gap && !is_unresolved(written.text);
  // A file that the repository has and the build does not copy may come from a step that is not followed.
  const auto beside = resolve_path(folder_of(place.file), written.text);
  const bool lacking = included && !is_unresolved(written.text) &&
                       (written.text.starts_with('/') || !beside || !call_.session.files.files().resolve(*beside));
  const std::string reason = is_url(written.text)
                                 ? name + " is included by its URL, and only files of the repository are read"
                             : lacking || absent ? name + " is included, but is no file of the repository"
                                                 : "what " + name + " holds is not known";
  if (absent && !is_url(written.text)) {
    requested_.steps.push_back({RefusedLine{written.text, reason}, written.locate(0)});
  } else {
    add_unknown(written.text, reason);
  }
  if (lacking && !call_.stage.runs_commands) {
    call_.session.problems.push_back({place, reason, absent ? Unchecked::Kind::malformed : Unchecked::Kind::opaque});
  }
}

void RequirementList::add_file(const PlacedText& written, PinRole role, const std::string& folder, int depth) {
  const std::string path =
      absolute_path(folder, written.text.starts_with("file://") ? written.text.substr(7) : written.text);
  const bool piped = written.text == "-" || path == "/dev/stdin";
  if (path == "/dev/null" || !seen_.insert(fmt::format("{} {}", to_string(role), path)).second) return;
  if (depth > kIncludeDepthLimit) {
    const std::string reason =
        fmt::format("{} is included through more than {} files", code(written.text), kIncludeDepthLimit);
    call_.session.problems.push_back(
        {{written.locate(0).file, written.locate(0).line}, reason, Unchecked::Kind::limit});
    return add_unknown(written.text, reason, true);
  }
  if (const FileFormat* format = format_named(path);
      format != nullptr && format->role == FileRole::python_project && format_named(base_name(path)) == format) {
    ProjectParts parts;
    for (const PlacedText& extra : option_values(settings_.options, "--extra"))
      parts.extras.push_back(normalize_name(extra.text));
    for (const Section& extra : has_option(settings_.options, "--all-extras")
                                    ? read_project(call_, absolute_path(path, "..")).sections
                                    : std::vector<Section>()) {
      parts.extras.push_back(extra.name);
    }
    return add_project(absolute_path(path, ".."), parts, false, depth + 1);
  }
  if (const auto likely = depth == 0 && !piped ? likely_file(call_, written.text, path) : std::nullopt) {
    add_unknown({},
                fmt::format("no step is seen to copy {}, so {} is taken for it", code(written.text), code(*likely)));
    call_.stage.disk.mount("/.repository", "");
    return add_file(computed_at(*likely, written.locate(0)), role, "/.repository", 1);
  }
  const FileFormat* named = format_named(path);
  const FileFormat& format = named != nullptr && named->role == FileRole::python_lock ? *named : requirements_format();
  const auto file =
      piped ? std::make_shared<FilePins>(call_.session.files.read(call_.command.input.value_or(PlacedText()), format))
            : call_.read(path, format);
  if (file == nullptr) return add_missing_file(written, path, depth > 0);
  add_problems(*file);
  for (const LockedPackage& package : file->lock ? file->lock->packages : std::vector<LockedPackage>()) {
    Pin pin = package.pin;
    pin.role = role;
    add_pin(std::move(pin), absolute_path(path, ".."), depth + 1);
  }
  add_group(*file, role, absolute_path(path, ".."), depth);
}

void RequirementList::add_group(const PinGroup& group, PinRole role, const std::string& folder, int depth) {
  for (Pin pin : group.pins) {
    pin.role = role;
    add_pin(std::move(pin), call_.shell.state.folder, depth + 1);
  }
  for (InstallerOption option : group.options) {
    option.value = with_variables(option.value, call_.shell);
    option.origin = InstallerOption::Origin::requirements;
    if (option.name == "--requirement") {
      add_file(option.value, role == PinRole::patch ? role : PinRole::requirement, folder, depth + 1);
    } else if (option.name == "--constraint") {
      add_file(option.value, PinRole::constraint, folder, depth + 1);
    } else {
      requested_.options.push_back(std::move(option));
    }
  }
}

void RequirementList::add_built(const std::string& name, const std::string& source, const std::string& revision,
                                const Location& location) {
  const auto packages = option_values(settings_.options, "--no-build-isolation-package");
  const bool sees_installed =
      has_option(settings_.options, "--no-build-isolation") ||
      std::ranges::any_of(packages, [&](const PlacedText& package) { return normalize_name(package.text) == name; });
  // A lock file's commit takes the place of the ref that the project asks for.
  std::erase_if(requested_.steps, [&](const Step& step) {
    const auto* earlier = std::get_if<BuildFromSource>(&step.action);
    return earlier != nullptr && earlier->name == name && (!name.empty() || earlier->source == source);
  });
  requested_.steps.push_back({BuildFromSource{prefix_, name, source, revision, sees_installed}, location});
}

void RequirementList::add_pin(Pin pin, const std::string& folder, int depth) {
  call_.shell.budget -= 10;
  name_library(pin, call_.session.files.config());
  const bool is_built = !pin.path.empty() || is_repository_address(pin.url) || (pin.name.empty() && !pin.url.empty());
  if (!is_built) return requested_.pins.push_back(std::move(pin));
  if (pin.role == PinRole::constraint ||
      !marker_holds(pin.marker, {python_in(call_.stage, prefix_), call_.session.platform}))
    return;
  if (!pin.path.empty()) return add_path(pin, absolute_path(folder, pin.path), depth);
  if (pin.name.empty())
    pin.name = normalize_name(repository_name(archive_source(computed_at(pin.url, pin.location)).url.text));
  const std::string address = pin.url.substr(0, pin.url.find_first_of("?#"));
  add_built(
      pin.name,
      address.ends_with("@" + pin.revision) ? address.substr(0, address.size() - pin.revision.size() - 1) : address,
      pin.revision, pin.location);
  requested_.sources.push_back(std::move(pin));
}

Requested RequirementList::finish() && {
  std::vector<InstallerOption> options = settings_.options;
  extend(options, requested_.options);
  IndexOptions index = index_options(settings_.installer, options);
  take_from_wheel_folders(index);
  extend(requested_.pins, settings_.pins);
  for (Pin& pin : requested_.pins) {
    // A pin that is tied to an index looks nowhere else.
    const IndexOptions own = std::exchange(pin.index, index);
    if (!own.index_url.empty() || pin.role == PinRole::lock) {
      pin.index.index_url = own.index_url;
      pin.index.extra_index_urls.clear();
      pin.index.torch_backend.clear();
    }
    for (const std::string& url : own.extra_index_urls) add_once(pin.index.extra_index_urls, url);
  }
  extend(requested_.pins, fetched_);
  std::set<Pin> seen;
  for (Pin& pin : requested_.pins) pin.no_deps = no_deps_;
  std::erase_if(requested_.pins, [&](const Pin& pin) { return !seen.insert(pin).second; });
  return std::move(requested_);
}

}  // namespace abibot
