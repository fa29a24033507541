#include "bot/builds/plans.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/mismatch.hpp"
#include "bot/builds/targets.hpp"
#include "bot/formats/device.hpp"

namespace abibot {
namespace {

constexpr std::string_view kRootProject = "pyproject.toml";
/// The most words of a path that are tried together as a group's name.
constexpr std::size_t kGroupWords = 4;

std::vector<std::string> path_words(std::string_view path) {
  std::string spaced = lower(path);
  std::ranges::replace_if(spaced, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter < 0x80; }, ' ');
  const auto words = split_words(spaced);
  return {words.begin(), words.end()};
}

/// Whether a pattern of the configuration means the target: a glob over names, or a group's name.
bool rule_matches(const TargetRule& rule, const Target& target) {
  const std::string pattern = lower(rule.pattern);
  const bool names_group = !target.group.empty() && (pattern == target.group || pattern == target.group + "/*");
  return names_group || rule.pattern == target.name || glob_match(pattern, lower(target.name));
}

/// The files that an entry of a target's `files` means: a path, a glob, or the folder of a Python project.
std::vector<std::string> files_matching(const PinFiles& files, const std::string& glob) {
  for (const std::string& path : {glob, glob + "/" + std::string(kRootProject)}) {
    if (files.contains(path)) return {path};
  }
  std::vector<std::string> found;
  for (const auto& [path, file] : files) {
    if (glob_match(glob, path)) found.push_back(path);
  }
  return found;
}

class TargetPlanner {
 public:
  explicit TargetPlanner(ParsedFiles& parsed) : parsed_(parsed), files_(parsed.named()), config_(parsed.config()) {}

  TargetPlans plan(std::vector<Problem>& problems) {
    find_assigned_files();
    const bool has_context = add_context_targets();
    if (has_context) {
      add_files_to_groups();
    } else {
      add_file_targets();
    }
    add_configured_targets();
    for (auto& [name, plan] : plans_) apply_rules(plan, true);
    for (const auto& [path, file] : files_) {
      if (file.project && !assigned_.contains(path) && (path != kRootProject || !has_context))
        add_project_targets(path, file);
    }
    TargetPlans result;
    for (auto& [name, plan] : plans_) result.targets.push_back(std::move(plan));
    note_idle_rules(result.targets, problems);
    return result;
  }

 private:
  TargetPlan& add_plan(const std::string& name, const std::string& file) {
    TargetPlan& plan = plans_[name];
    plan.stated.name = name;
    plan.stated.build.file = file;
    return plan;
  }

  void find_assigned_files() {
    for (const TargetRule& rule : config_.targets) {
      for (const auto& glob : rule.files) extend(rule_files_[&rule], files_matching(files_, glob));
    }
    for (const auto& [rule, paths] : rule_files_) assigned_.insert(paths.begin(), paths.end());
  }

  /// A context.yaml that cannot be read still counts: its Dockerfiles do not become targets for that.
  bool add_context_targets() {
    bool found = false;
    for (const auto& [path, file] : files_) {
      if (file.role != FileRole::context) continue;
      found = found || !file.sections.empty() || !file.problems.empty();
      for (const Section& section : file.sections) {
        TargetPlan& plan = add_plan(plans_.contains(section.name) ? path + ":" + section.name : section.name, path);
        Target& target = plan.stated;
        const auto slash = section.name.rfind('/');
        target.group = section.name.substr(0, slash);
        if (slash != std::string::npos) target.variant = section.name.substr(slash + 1);
        target.python = section.python;
        target.image = section.image;
        target.pins = section.pins;
        const auto device = parse_device(target.variant);
        if (!device || device->kind == "cuda")
          target.cuda = device && !device->version.empty() ? device->version : section.cuda;
        groups_[join(path_words(target.group), " ")].push_back(&plan);
      }
    }
    for (const auto& [name, group] : groups_) note_own_versions(group);
    return found;
  }

  static void note_own_versions(const std::vector<TargetPlan*>& group) {
    std::map<std::string, std::set<std::string>> versions;
    for (const TargetPlan* plan : group) {
      for (const Pin& pin : plan->stated.pins) {
        if (pin.kind == PinKind::wheel) versions[pin.name].insert(pin.text);
      }
    }
    for (TargetPlan* plan : group) {
      for (const Pin& pin : plan->stated.pins) {
        if (pin.kind == PinKind::wheel && versions[pin.name].size() > 1) plan->own_versions.push_back(pin.name);
      }
    }
  }

  /// The group that is named last in the path: `a/b/x.sh` is more about `b` than about `a`.
  const std::vector<TargetPlan*>* group_named_by(std::string_view path) const {
    const std::vector<std::string> words = path_words(path);
    for (std::size_t end = words.size(); end > 0; --end) {
      for (std::size_t count = std::min(end, kGroupWords); count > 0; --count) {
        const auto last = words.begin() + static_cast<std::ptrdiff_t>(end);
        const auto group = groups_.find(join({last - static_cast<std::ptrdiff_t>(count), last}, " "));
        if (group != groups_.end()) return &group->second;
      }
    }
    return nullptr;
  }

  void add_files_to_groups() {
    for (const auto& [path, file] : files_) {
      if (assigned_.contains(path)) continue;
      for (auto& [name, plan] : plans_) {
        if (path == kRootProject && file.project) plan.parts.push_back({path, true});
      }
      const bool installs = file.role == FileRole::requirements || file.role == FileRole::dockerfile ||
                            file.role == FileRole::shell_script;
      const auto* group = installs ? group_named_by(path) : nullptr;
      if (group == nullptr) continue;
      const auto device = find_device(path);
      for (TargetPlan* plan : *group) {
        const auto own = parse_device(plan->stated.variant);
        if (!device || !own || describes(*device, *own)) plan->parts.push_back({path, true});
      }
    }
  }

  void add_file_targets() {
    // What a Dockerfile installs is judged in its image, and what only constrains ships nothing.
    for (const auto& [path, file] : files_) {
      for (const PlacedText& included : option_values(file.options, "--constraint")) {
        installed_.insert(resolve_path(folder_of(path), included.text).value_or(""));
      }
      if (file.role != FileRole::dockerfile || assigned_.contains(path)) continue;
      TargetPlan& plan = add_plan(path, path);
      plan.is_build = true;
      plan.stated.build.context = guess_context(path, parsed_);
      const auto installed = recipe_of(plan.stated.build, parsed_).installed_files;
      installed_.insert(installed.begin(), installed.end());
    }
    for (const auto& [path, file] : files_) {
      const bool compiled = path.ends_with(".in") && files_.contains(path.substr(0, path.size() - 2) + "txt");
      if (file.role != FileRole::requirements || assigned_.contains(path) || installed_.contains(path) || compiled)
        continue;
      if (!is_constraints_file(path)) add_plan(path, path).parts.push_back({path});
    }
  }

  /// A rule with files whose pattern is a plain name that no target has makes that target.
  void add_configured_targets() {
    for (const TargetRule& rule : config_.targets) {
      if (rule.files.empty() || rule.pattern.find_first_of("*?") != std::string::npos) continue;
      if (plans_.contains(lower(rule.pattern)) || groups_.contains(join(path_words(rule.pattern), " "))) continue;
      if (plans_.contains(rule.pattern)) continue;
      Target& target =
          add_plan(rule.pattern, rule_files_[&rule].empty() ? rule.files.front() : rule_files_[&rule].front()).stated;
      if (const auto device = parse_device(base_name(rule.pattern)); device && contains(rule.pattern, "/")) {
        target.group = lower(folder_of(rule.pattern));
        target.variant = lower(base_name(rule.pattern));
        if (device->kind == "cuda") target.cuda = device->version;
      } else {
        target.group = lower(rule.pattern);
      }
    }
  }

  void apply_rules(TargetPlan& plan, bool takes_files) const {
    Target& target = plan.stated;
    for (const TargetRule& rule : config_.targets) {
      if (!rule_matches(rule, target)) continue;
      if (const auto paths = rule_files_.find(&rule); paths != rule_files_.end() && takes_files) {
        for (const auto& path : paths->second) plan.parts.push_back({path});
      }
      if (!rule.cuda.empty()) target.cuda = rule.cuda;
      if (!rule.python.empty()) target.python = rule.python;
      if (!rule.platforms.empty()) target.platform = target.build.platform = rule.platforms.front();
    }
  }

  /// One target with all extras that can go together, and one for each extra that names a device or excludes another.
  void add_project_targets(const std::string& path, const FilePins& file) {
    std::vector<std::string> joined;
    std::vector<std::string> apart;
    const auto declared = [&](const std::vector<std::string>& extras) {
      return recipe_of(FileInstall{.project = path, .extras = extras, .declared_only = true}, parsed_).target.pins;
    };
    const auto conflicts = file.uv.value_or(UvSettings()).conflicts;
    for (const Section& extra : file.sections) {
      joined.push_back(extra.name);
      const bool stated = std::ranges::any_of(conflicts, [&](const auto& extras) { return has(extras, extra.name); });
      if (!stated && !find_device(extra.name) && wheel_conflicts(declared(joined), "", Target().platform).empty())
        continue;
      joined.pop_back();
      apart.push_back(extra.name);
    }
    const auto add = [&](const std::string& name, const std::vector<std::string>& extras, const std::string& variant) {
      if (declared(extras).empty()) return;
      TargetPlan& plan = add_plan(name, path);
      // That several extras are installed together is a guess.
      plan.parts = {{path, extras.size() > 1, extras}};
      plan.stated.variant = variant;
      plan.stated.python = python_for(file.project->requires_python);
      if (const auto device = find_device(variant, "cuda")) plan.stated.cuda = device->version;
      apply_rules(plan, false);
    };
    add(path, joined, "");
    for (const std::string& extra : apart) add(path + "[" + extra + "]", {extra}, find_device(extra) ? extra : "");
  }

  /// A rule whose files reach no target would take their pins out of every review without a word.
  void note_idle_rules(const std::vector<TargetPlan>& plans, std::vector<Problem>& problems) const {
    const Location place{"the configuration"};
    for (const TargetRule& rule : config_.targets) {
      if (rule.files.empty()) continue;
      if (std::ranges::none_of(plans, [&](const TargetPlan& plan) { return rule_matches(rule, plan.stated); })) {
        problems.push_back({place, "no target matches " + code(rule.pattern) + ", so its files belong to none"});
      }
      for (const auto& glob : rule.files) {
        if (files_matching(files_, glob).empty())
          problems.push_back({place, "no file with pins matches " + code(glob)});
      }
    }
  }

  ParsedFiles& parsed_;
  const PinFiles& files_;
  const Config& config_;
  std::map<std::string, TargetPlan> plans_;
  /// By the words of the group's name.
  std::map<std::string, std::vector<TargetPlan*>> groups_;
  std::map<const TargetRule*, std::vector<std::string>> rule_files_;
  std::set<std::string> assigned_;
  std::set<std::string> installed_;
};

}  // namespace

TargetPlans plan_targets(ParsedFiles& files, std::vector<Problem>& problems) {
  return TargetPlanner(files).plan(problems);
}

bool states_builds(std::string_view path) {
  return path == kRepositoryConfig;
}

}  // namespace abibot
