#include "bot/builds/image_plans.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/default_builds.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/builds/stated/stated.hpp"
#include "bot/builds/variant_names.hpp"
#include "bot/recipe/recipe.hpp"

namespace abibot {
namespace {

/// Equal for two builds that give the same image, wherever their values are written.
std::string recipe_key(Target target) {
  const auto forget = [](Pin& pin) { pin.location = {}; };
  target.build = {};
  std::ranges::for_each(target.pins, forget);
  if (target.image) forget(*target.image);
  if (target.recipe.unknown_base) forget(*target.recipe.unknown_base);
  for (Step& step : target.recipe.steps) {
    step.location = {};
    if (auto* install = std::get_if<Install>(&step.action)) std::ranges::for_each(install->pins, forget);
  }
  return encode(target);
}

std::vector<Build> for_platforms(const std::vector<Build>& builds, const std::vector<std::string>& platforms) {
  std::vector<Build> all;
  for (const std::string& platform : platforms) {
    for (const Build& build : builds) all.emplace_back(build).platform = platform;
  }
  return platforms.empty() ? builds : all;
}

std::vector<Build> builds_of_rule(const TargetRule& rule, ParsedFiles& files) {
  std::vector<Build> builds = {{.file = rule.dockerfile,
                                .context = guess_context(rule.dockerfile, files),
                                .stage = rule.stage,
                                .location = rule.location}};
  for (const auto& [name, values] : rule.args) {
    for (const Build& build : std::exchange(builds, {})) {
      for (const BuildArgument& value : values) builds.emplace_back(build).args[name] = value;
    }
  }
  return for_platforms(builds, rule.platforms);
}

/// Drops the items that `is_lesser` accepts, unless that would leave none.
template <class Item>
void prefer_others(std::vector<Item>& items, const auto& is_lesser) {
  if (!std::ranges::all_of(items, is_lesser)) std::erase_if(items, is_lesser);
}

/// Of one file's stated builds, those that are there to ship and not to test it or to take a part out of it.
std::vector<Build> shipping_builds(std::vector<Build> builds) {
  std::erase_if(builds, [](const Build& build) {
    return !build.published &&
           (is_auxiliary(build.file) || is_auxiliary(build.location.file) || is_auxiliary_name(build.stage));
  });
  prefer_others(builds, [](const Build& build) { return is_auxiliary_name(build.stage); });
  std::set<std::string> published;
  for (const Build& build : builds) {
    if (build.published) published.insert(build.stage);
  }
  prefer_others(builds, [&](const Build& build) {
    return !build.stage.empty() && !published.empty() && !published.contains(build.stage);
  });
  // Of builds with one recipe the first is kept, and that should be the one whose values a fix would edit.
  std::ranges::stable_partition(builds, &Build::published);
  return builds;
}

class ImagePlanner {
 public:
  ImagePlanner(ParsedFiles& files, std::vector<Problem>& problems) : files_(files), problems_(problems) {}

  ImagePlans plan(std::vector<Build> stated, const std::function<bool(const std::string&)>& is_taken,
                  bool only_native) && {
    result_.builds = std::move(stated);
    std::map<std::string, std::vector<Build>> by_file;
    for (const Build& build : result_.builds) by_file[build.file].push_back(build);
    for (const auto& [path, file] : files_.named()) {
      if (file.role == FileRole::dockerfile) by_file.try_emplace(path);
    }
    for (const TargetRule& rule : files_.config().targets) {
      if (rule.dockerfile.empty()) continue;
      by_file.erase(rule.dockerfile);
      if (files_.files().is_file(rule.dockerfile)) {
        add_group(rule.pattern, interpret(builds_of_rule(rule, files_)));
      } else {
        problems_.push_back(
            {rule.location, "the Dockerfile " + code(rule.dockerfile) + " is no file of the repository"});
      }
    }
    for (auto& [path, builds] : by_file) {
      if (!is_taken(path) && !is_template(path)) add_file(path, shipping_builds(std::move(builds)), only_native);
    }
    return std::move(result_);
  }

 private:
  void add_file(const std::string& path, std::vector<Build> builds, bool only_native) {
    const auto words = name_words(base_name(path));
    if (builds.empty()) {
      if (has(words, "s390x") || has(words, "ppc64le") || has(words, "riscv64") || has(words, "windows")) return;
      const FileFormat* format = format_of(path, files_.config());
      if (only_native || format == nullptr || (is_auxiliary(path) && !is_named_in(files_.config(), path))) return;
      builds = default_builds(path, files_);
    }
    for (Build& build : builds) {
      if (has(words, "arm64") || has(words, "aarch64") || has(words, "arm") || has(words, "jetson"))
        build.platform = "aarch64";
    }
    for (const TargetRule& rule : files_.config().targets) {
      if (rule.dockerfile.empty() && (glob_match(lower(rule.pattern), lower(path)) || rule.pattern == path + "/*"))
        builds = for_platforms(builds, rule.platforms);
    }
    std::vector<Interpretation> made = interpret(distinct_builds(std::move(builds)));
    // A stage that only exports files, or a base that CI computes, says less of the file than its other builds do.
    prefer_others(made, [](const Interpretation& each) { return !each.target.image && each.target.pins.empty(); });
    prefer_others(made, [](const Interpretation& each) { return each.target.recipe.unknown_base.has_value(); });
    std::set<std::string> seen;
    std::erase_if(made, [&](const Interpretation& each) {
      const Target& target = each.target;
      const bool native = std::ranges::any_of(target.pins, [](const Pin& pin) { return !pin.library.empty(); });
      return (only_native && !native) || !seen.insert(recipe_key(target)).second;
    });
    add_group(path, std::move(made));
  }

  /// Without the arguments that the file does not name, and then each once.
  std::vector<Build> distinct_builds(std::vector<Build> builds) {
    std::string_view text;
    FilePins unread;
    attempt(unread, {}, [&] { text = files_.files().text(builds.front().file); });
    std::set<std::string> seen;
    std::vector<Build> distinct;
    for (Build& build : builds) {
      std::erase_if(build.args, [&](const auto& entry) { return !contains(text, entry.first); });
      std::string key = fmt::format("{}\n{}\n{}", build.context, build.stage, build.platform);
      for (const auto& [name, argument] : build.args)
        key += "\n" + name + (argument.unknown ? "" : "=" + argument.value);
      if (seen.insert(key).second) distinct.push_back(std::move(build));
    }
    return distinct;
  }

  std::vector<Interpretation> interpret(const std::vector<Build>& builds) {
    std::vector<Interpretation> all;
    for (const Build& build : builds) {
      if (++count_ > kImageBuildLimit) {
        problems_.push_back({{build.file},
                             fmt::format("the repository has more than {} builds of Dockerfiles", kImageBuildLimit),
                             Unchecked::Kind::limit});
        break;
      }
      Interpretation made = recipe_of(build, files_, {result_.builds});
      result_.installed_files.insert(made.installed_files.begin(), made.installed_files.end());
      all.push_back(std::move(made));
    }
    return all;
  }

  void add_group(const std::string& name, std::vector<Interpretation> made) {
    std::vector<Target> targets;
    targets.reserve(made.size());
    for (Interpretation& each : made) targets.push_back(std::move(each.target));
    const std::vector<std::string> variants = variant_names(targets);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      Target stated{.name = name, .platform = targets[i].platform, .build = targets[i].build};
      if (made.size() > 1) {
        stated.name += "/" + variants[i];
        stated.group = name;
        stated.variant = variants[i];
      }
      made[i].target = std::move(targets[i]);
      result_.targets.push_back({.stated = std::move(stated),
                                 .is_build = true,
                                 .interpreted = std::make_shared<const Interpretation>(std::move(made[i]))});
    }
  }

  ParsedFiles& files_;
  std::vector<Problem>& problems_;
  ImagePlans result_;
  std::size_t count_ = 0;
};

}  // namespace

ImagePlans plan_images(ParsedFiles& files, std::vector<Build> stated,
                       const std::function<bool(const std::string&)>& is_taken, bool only_native,
                       std::vector<Problem>& problems) {
  return ImagePlanner(files, problems).plan(std::move(stated), is_taken, only_native);
}

}  // namespace abibot
