// What a stage starts from: another stage, an image, or an image that the project builds itself.

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/requirement_pin.hpp"
#include "bot/recipe/dockerfile.hpp"

namespace abibot {
namespace {

constexpr std::size_t kDeepestOwnBases = 8;

/// The repository and the tag of a reference, in the form in which two spellings of one image are equal.
std::pair<std::string, std::string> reference_parts(std::string_view reference) {
  for (const std::string_view start : {"docker.io/", "library/", "localhost/"}) {
    if (reference.starts_with(start)) reference.remove_prefix(start.size());
  }
  reference = reference.substr(0, reference.find('@'));
  const auto colon = reference.find(':', reference.rfind('/') + 1);
  return {lower(reference.substr(0, colon)),
          std::string(colon == std::string_view::npos ? "latest" : reference.substr(colon + 1))};
}

bool is_release_tag(std::string_view tag) {
  const auto number = tag.substr(tag.starts_with('v') ? 1 : 0);
  return number.find('.') != std::string_view::npos && parse_unsigned(number.substr(0, number.find('.')));
}

/// Whether a build's tag is `tag`. One whose start is unknown, such as a branch's name, is known by what follows.
bool may_be_tag(std::string_view written, std::string_view tag) {
  const auto rest = written.substr(std::min(written.find('-'), written.size()));
  return written == tag || (written.starts_with('$') && !rest.empty() && tag.ends_with(rest) && !is_release_tag(tag));
}

/// Docker refuses such a reference, so an argument without a default is given a value when the image is really built.
bool is_incomplete(std::string_view reference) {
  const auto is_sign = [](char c) { return c == '/' || c == ':' || c == '-' || c == '.' || c == '@'; };
  return reference.empty() || is_sign(reference.front()) || is_sign(reference.back()) || contains(reference, ":-") ||
         contains(reference, "//") || contains(reference, "--") || contains(reference, "/:");
}

Pin unknown_image(const PlacedText& reference) {
  const auto colon = reference.text.find(':', reference.text.rfind('/') + 1);
  Pin pin{PinKind::image, shown(reference.text.substr(0, colon)),
          colon == std::string::npos ? "" : reference.text.substr(colon + 1)};
  place_pin(pin, reference, colon == std::string::npos ? 0 : colon + 1);
  if (is_unknown(pin.text) || pin.text.empty()) pin.location.column = 0;
  pin.text = shown(pin.text);
  return pin;
}

void inherit_from_image(BuildStage& stage, const BaseImage& image) {
  stage.base = &image;
  for (const auto& [name, value] : image.env) {
    // The loader's path is stated relative to the image's own.
    if (name != "LD_LIBRARY_PATH") stage.variables[name] = {{computed_at(value, {})}, true};
  }
  for (const auto& [path, text] : image.files)
    stage.disk.write(absolute_path("/", path), placed_at(text, {path, 1, 0}));
}

}  // namespace

std::optional<std::size_t> DockerfileInterpreter::find_stage(const std::string& name, std::size_t before) const {
  const std::string wanted = lower(name);
  for (std::size_t i = before; i > 0 && !wanted.empty(); --i) {
    if (stages_[i - 1].name == wanted) return i - 1;
  }
  return std::nullopt;
}

BuildStage DockerfileInterpreter::blank_stage() const {
  BuildStage stage{Disk(session_.files.files())};
  for (const auto* name : {"PATH", "LD_LIBRARY_PATH"})
    stage.variables[name] = {{computed_at(unknown_value(name), {})}, true};
  return stage;
}

BuildStage DockerfileInterpreter::source_stage(const std::string& name) {
  const auto number = parse_unsigned(name);
  auto index = find_stage(name, stages_.size());
  if (number && *number < stages_.size()) index = number;
  if (index && !stages_[*index].open) return stage(*index);
  // A bare name is a stage of another fragment, or a context that the build is given.
  return name.find_first_of(":/@") == std::string::npos ? blank_stage()
                                                        : start_on_image(computed_at(name, {build_.file}));
}

BuildStage DockerfileInterpreter::start_on_image(const PlacedText& reference) {
  BuildStage stage = blank_stage();
  const auto [repository, tag] = reference_parts(reference.text);
  const Build* own = nullptr;
  bool is_built_here = false;
  for (const Build& other : surroundings_.builds) {
    if (other.file == build_.file && other.stage == build_.stage) continue;
    for (const std::string& written : other.tags) {
      const auto parts = reference_parts(written);
      // An earlier release of the project's image is in the registry, whatever the project builds today.
      is_built_here = is_built_here || (parts.first == repository && !(other.published && is_release_tag(tag)));
      const bool usable = parts.first == repository && may_be_tag(parts.second, tag) && !has(outer_, &other) &&
                          outer_.size() < kDeepestOwnBases;
      if (usable && (own == nullptr || (own->platform != build_.platform && other.platform == build_.platform)))
        own = &other;
    }
  }
  if (own != nullptr) {
    Build base = *own;
    base.platform = build_.platform;
    std::vector<const Build*> outer = outer_;
    outer.push_back(own);
    stage = DockerfileInterpreter(session_, base, surroundings_, outer).built_stage();
    std::erase_if(stage.variables, [&](const auto& entry) {
      return !stage.fixed.contains(entry.first) &&
             (entry.second.values.empty() || !entry.second.values[0].locate(0).file.empty());
    });
    stage.built_on = reference.text;
  } else if (is_built_here || is_unresolved(reference.text)) {
    stage.unknown_base = unknown_image(reference);
  } else if (const auto image = image_pin(reference.text, {})) {
    stage.image = image;
    place_pin(*stage.image, reference, reference.text.size() - stage.image->text.size());
    if (surroundings_.image != nullptr && surroundings_.reference == image_reference(*stage.image)) {
      inherit_from_image(stage, *surroundings_.image);
    } else if (const std::string version = tag.substr(0, tag.find('-'));
               base_name(repository) == "cuda" && std::ranges::count(version, '.') == 2) {
      // The toolkit's images set this to the start of their tag.
      stage.variables["CUDA_VERSION"] = {{computed_at(version, {})}, true};
    }
  }
  return stage;
}

BuildStage DockerfileInterpreter::start_stage(std::size_t index) {
  const DockerInstruction* from = stages_[index].from;
  const auto reference_with = [&](const BuildStage& variables) {
    auto words = from == nullptr ? std::vector<PlacedText>() : words_of(from->arguments, variables);
    std::erase_if(words, [](const PlacedText& word) { return word.text.starts_with("--"); });
    return words.empty() ? PlacedText() : words.front();
  };
  PlacedText reference = reference_with(globals_);
  if (const auto parent = find_stage(reference.text, index); parent && !stages_[*parent].open) return stage(*parent);
  if (reference.gap && (build_.location.file.empty() || is_incomplete(reference.text))) {
    BuildStage named = globals_;
    std::erase_if(named.variables, [](const auto& entry) { return entry.second.values.empty(); });
    if (const PlacedText marked = reference_with(named); is_unknown(marked.text)) reference = marked;
    if (!is_unknown(reference.text)) reference.append(computed_at(unknown_value("UNSET"), reference.locate(0)));
  }
  // In a template, a bare name is a stage of another fragment.
  const bool bare = reference.text.find_first_of(":/@") == std::string::npos;
  if (reference.text.empty() || reference.text == "scratch" || (syntax_.templated && bare)) return blank_stage();
  return start_on_image(reference);
}

}  // namespace abibot
