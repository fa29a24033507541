#include "bot/builds/safety/safety_net.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/safety/mentions.hpp"
#include "bot/builds/scope/scope.hpp"

namespace abibot {
namespace {

constexpr std::size_t kMostChangedBytes = std::size_t{128} << 20;
/// Past this many changed mentions in a file, the rest are not looked for among the recipes' values.
constexpr std::size_t kMostValueSearches = 200;

/// What the recipes of one commit hold, and where it is written.
class Accounts {
 public:
  explicit Accounts(const RepositoryPins& pins) {
    for (const Target& target : pins.targets) add(target);
    for (const Target& target : pins.ignored) add(target);
  }

  bool covers(const std::string& file, int line) const { return lines_.contains({file, line}); }
  /// Its edges decide which entries a target installs, so the others are known not to ship.
  bool reads_lock(const std::string& file) const { return locks_.contains(file); }

  /// Whether it is a list of CUDA versions, of which each is that of some target.
  bool has_cuda_of(const Mention& mention) const {
    std::string digits = mention.value;
    std::ranges::replace_if(digits, [](char c) { return !contains("0123456789.", std::string_view(&c, 1)); }, ' ');
    const auto versions = split_words(digits);
    return lower(mention.name).starts_with("cuda_version") && !versions.empty() &&
           std::ranges::all_of(versions, [&](std::string_view each) { return cudas_.contains(std::string(each)); });
  }

  /// How often the recipes hold the value, other than as a part of a longer number.
  std::size_t uses_of(std::string_view value) const {
    std::size_t count = 0;
    for (const auto& [text, uses] : texts_) {
      const auto at = text.find(value);
      if (at == std::string::npos) continue;
      const auto digit = [&text = text](std::size_t i) { return i < text.size() && text[i] >= '0' && text[i] <= '9'; };
      if (!digit(at - 1) && !digit(at + value.size())) count += uses;
    }
    return count;
  }

 private:
  void add(const Location& location) { lines_.emplace(location.file, location.line); }

  void add(const Pin& pin) {
    add(pin.location);
    if (pin.role == PinRole::lock) locks_.insert(pin.location.file);
    ++texts_[fmt::format("{} {} {} {} {} {}", pin.text, pin.url, pin.revision, pin.index.index_url,
                         join(pin.index.extra_index_urls, " "), join(pin.index.find_links, " "))];
  }

  void add(const Target& target) {
    for (const Pin& pin : target.pins) add(pin);
    for (const Pin& pin : target.cargo.wrappers) add(pin.location);
    for (const CargoRun& run : target.cargo.runs) {
      for (const Pin& pin : run.wheels) {
        const auto is_its_crate = [&](const Pin& other) {
          return other.kind == PinKind::crate && other.library == pin.library;
        };
        if (std::ranges::any_of(target.pins, is_its_crate)) add(pin);
      }
    }
    cudas_.insert(target.cuda);
    if (target.image) add(*target.image);
    if (target.recipe.unknown_base) add(*target.recipe.unknown_base);
    for (const auto& [name, argument] : target.build.args) add(argument.location);
    for (const Step& step : target.recipe.steps) {
      if (const auto* install = std::get_if<Install>(&step.action)) {
        for (const Pin& pin : install->pins) add(pin);
      } else if (const auto* built = std::get_if<BuildFromSource>(&step.action)) {
        ++texts_[built->source + " " + built->revision];
      } else if (const auto* opaque = std::get_if<Opaque>(&step.action)) {
        add(step.location);
        ++texts_[opaque->text];
      } else if (const auto* copy = std::get_if<CopyFiles>(&step.action)) {
        ++texts_[copy->image];
      } else if (const auto* packages = std::get_if<AddSystemPackages>(&step.action)) {
        ++texts_[join(packages->names, " ")];
      } else if (std::holds_alternative<RefusedLine>(step.action)) {
        add(step.location);
      }
    }
  }

  std::set<std::pair<std::string, int>> lines_;
  std::set<std::string> locks_;
  std::set<std::string> cudas_;
  std::map<std::string, std::size_t> texts_;
};

struct ChangedFile {
  std::string path;
  bool added = false;
  bool removed = false;
  std::vector<Mention> before;
  std::vector<Mention> after;
};

using MentionCounts = std::map<std::pair<std::string, std::string>, int>;

/// The mentions that the other side has too are dropped, so that a line that was only moved or reformatted is no
/// change.
std::vector<Mention> without(std::vector<Mention> mentions, const std::vector<Mention>& other) {
  MentionCounts counts;
  for (const Mention& mention : other) ++counts[{mention.name, mention.value}];
  std::erase_if(mentions, [&](const Mention& mention) { return counts[{mention.name, mention.value}]-- > 0; });
  return mentions;
}

std::vector<Mention> unaccounted(std::vector<Mention> mentions, const std::string& path, const Accounts& own,
                                 const Accounts& other) {
  std::size_t searches = 0;
  std::erase_if(mentions, [&](const Mention& mention) {
    return own.covers(path, mention.line) ||
           (++searches <= kMostValueSearches && own.uses_of(mention.value) > other.uses_of(mention.value));
  });
  return mentions;
}

std::optional<Unchecked> judge_file(const ChangedFile& file, const Accounts& base, const Accounts& head) {
  const std::vector<Mention> added = without(file.after, file.before);
  std::vector<Mention> left = unaccounted(added, file.path, head, base);
  const std::vector<Mention> dropped = without(file.before, file.after);
  // A job that is added for a CUDA version which is built already moves nothing, nor does one that changes between two.
  std::erase_if(left, [&](const Mention& mention) {
    const auto ends_a_version = [&](const Mention& old) { return old.name == mention.name && !head.has_cuda_of(old); };
    return head.has_cuda_of(mention) && std::ranges::none_of(dropped, ends_a_version);
  });
  const bool removal = left.empty();
  if (removal) {
    std::set<std::string> rewritten;
    for (const Mention& mention : added) rewritten.insert(mention.name);
    left = unaccounted(dropped, file.path, base, head);
    std::erase_if(
        left, [&](const Mention& mention) { return rewritten.contains(mention.name) || head.has_cuda_of(mention); });
  }
  if (left.empty()) return std::nullopt;
  std::vector<std::string> named;
  std::set<std::string> seen;
  for (const Mention& mention : left) {
    const std::string text =
        code(contains(mention.value, mention.name) ? mention.value : mention.name + " " + mention.value);
    if (seen.insert(text).second) named.push_back(text);
  }
  return Unchecked{.what = to_string(Location{file.path, left.front().line}),
                   .reason = fmt::format("the change {} {}, and no target is seen to install that",
                                         removal ? "removes" : "sets", prose_list(named)),
                   .kind = Unchecked::Kind::opaque,
                   .subject = {Subject::Kind::file, file.path}};
}

bool is_build_data(std::string_view path, const std::vector<std::string>& words) {
  constexpr auto kFolders = std::to_array<std::string_view>(
      {".github/workflows/", ".github/actions/", ".gitea/workflows/", ".forgejo/workflows/", ".buildkite/",
       ".circleci/", ".gitlab/", ".ci/", "conda/", "conda.recipe/", ".azure"});
  constexpr auto kNames = std::to_array<std::string_view>(
      {"compose", "bake", "environment", "conda", "dependencies", "versions", "matrix", "context", "gitlab", "pipeline",
       "pipelines", "cloudbuild", "buildspec", "travis", "cog", "vcpkg", "recipe"});
  return std::ranges::any_of(kFolders, [&](std::string_view folder) { return contains(path, folder); }) ||
         std::ranges::any_of(words, [&](const std::string& word) { return has(kNames, word); });
}

}  // namespace

bool may_hold_native_line(std::string_view path) {
  const std::string name = lower(base_name(path));
  const auto dot = name.rfind('.');
  const std::string ending = dot == std::string::npos ? "" : name.substr(dot + 1);
  const auto words = name_words(name);
  const auto among = [](std::string_view word, std::initializer_list<std::string_view> known) {
    return has(known, word);
  };
  const auto named = [&](std::initializer_list<std::string_view> known) {
    return std::ranges::any_of(words, [&](const std::string& word) { return has(known, word); });
  };
  bool holds = false;
  if (among(ending, {"yaml", "yml", "json"})) {
    holds = is_build_data(path, words);
  } else if (among(ending, {"txt", "in", "pip"})) {
    holds = name == "cmakelists.txt" || named({"requirements", "constraints", "dockerfile", "conanfile"}) ||
            contains(path, "requirements/");
  } else if (ending == "toml") {
    holds = named({"pyproject", "cargo", "pixi", "pylock", "uv"});
  } else if (among(ending, {"sh", "bash", "mk", "cmake", "hcl", "lock", "env"})) {
    holds = name != "yarn.lock" && name != "flake.lock";
  } else if (!among(ending,
                    {"md", "mdx", "rst", "py", "go", "rs", "js", "ts", "png", "svg", "patch", "dockerignore"})) {
    holds = named({"dockerfile", "containerfile", "makefile", "gnumakefile", "justfile", "jenkinsfile", "pipfile"});
  }
  return (holds || among(name, {"setup.py", "setup.cfg", "conanfile.py"})) && !is_auxiliary(path);
}

std::vector<Unchecked> unaccounted_changes(const GitRepository& repository, const std::string& base_commit,
                                           const std::string& head_commit, const RepositoryPins& base,
                                           const RepositoryPins& head, const Config& config) {
  std::vector<std::string> paths = repository.changed_paths(base_commit, head_commit);
  std::erase_if(paths, [&](const auto& path) { return !may_hold_native_line(path) || is_ignored(path, config); });
  if (paths.empty()) return {};
  const Accounts before(base);
  const Accounts after(head);

  std::vector<Unchecked> items;
  std::vector<ChangedFile> files;
  std::vector<std::string> texts;
  std::size_t size = 0;
  for (const std::string& path : paths) {
    // What a Cargo.lock moves reaches the targets through their crates; the rest of it is a routine refresh.
    if (base_name(path) == "Cargo.lock") continue;
    if (before.reads_lock(path) && after.reads_lock(path)) continue;
    try {
      if (size > kMostChangedBytes) {
        throw Error(fmt::format("the change has more than {} MB of build files", kMostChangedBytes >> 20),
                    Error::Kind::limit);
      }
      const auto old_text = repository.read(base_commit, path);
      const auto new_text = repository.read(head_commit, path);
      files.push_back({path, !old_text, !new_text});
      size += texts.emplace_back(old_text.value_or("")).size();
      size += texts.emplace_back(new_text.value_or("")).size();
    } catch (const Error& error) {
      items.push_back(unchecked_by(error, {Subject::Kind::file, path}, path));
    }
  }
  if (files.empty()) return items;

  std::vector<std::vector<Mention>> found;
  try {
    found = decode<decltype(found)>(
        run_task({.name = "mentions", .request = encode(std::pair(native_names(config), texts))}));
    if (found.size() != texts.size()) throw Error("the parser's answer is incomplete");
  } catch (const Error& error) {
    items.push_back(unchecked_by(error, {Subject::Kind::file, files.front().path}, "The changed build files"));
    return items;
  }
  std::vector<Mention> of_removed_files;
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i].before = std::move(found[2 * i]);
    files[i].after = std::move(found[2 * i + 1]);
    if (files[i].removed) extend(of_removed_files, files[i].before);
  }
  for (ChangedFile& file : files) {
    // A new file may be a removed one under another name.
    if (file.added) file.after = without(std::move(file.after), of_removed_files);
    if (file.removed || after.reads_lock(file.path)) continue;
    if (auto item = judge_file(file, before, after)) items.push_back(std::move(*item));
  }
  return items;
}

}  // namespace abibot
