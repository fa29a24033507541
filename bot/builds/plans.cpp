#include "bot/builds/plans.hpp"

#include <algorithm>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/image_plans.hpp"
#include "bot/builds/project_plans.hpp"
#include "bot/builds/scope/scope.hpp"
#include "bot/builds/stated/stated.hpp"
#include "bot/builds/targets.hpp"
#include "bot/formats/device.hpp"

namespace abibot {
namespace {

constexpr std::string_view kRootProject = "pyproject.toml";
/// The most words of a path that are tried together as a group's name.
constexpr std::size_t kGroupWords = 4;

/// Whether a pattern of the configuration means the target: a glob over names, or a group's name.
bool rule_matches(const TargetRule& rule, const Target& target) {
  const std::string pattern = lower(rule.pattern);
  const bool names_group =
      !target.group.empty() && (pattern == lower(target.group) || pattern == lower(target.group) + "/*");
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

  TargetPlans plan(const std::vector<Build>& stated, std::vector<Problem>& problems) {
    find_assigned_files();
    const bool has_context = add_context_targets();
    if (has_context) add_files_to_groups();
    const auto is_taken = [&](const std::string& path) {
      return assigned_.contains(path) || group_named_by(path) != nullptr;
    };
    ImagePlans images = plan_images(parsed_, stated, is_taken, has_context, problems);
    add_plans(std::move(images.targets));
    if (!has_context) add_requirements_targets(std::move(images.installed_files));
    add_configured_targets();
    for (auto& [name, plan] : plans_) add_rule_files(plan);
    add_project_targets(has_context);
    for (auto& [name, plan] : plans_) take_pinned_python(plan, problems);
    TargetPlans result{.builds = std::move(images.builds)};
    for (auto& [name, plan] : plans_) extend(result.targets, with_rules_applied(std::move(plan)));
    std::ranges::sort(result.targets, {}, [](const TargetPlan& plan) { return plan.stated.name; });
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

  void add_plans(std::vector<TargetPlan> plans) {
    for (TargetPlan& plan : plans) plans_.try_emplace(plan.stated.name, plan);
  }

  bool may_be_target(const std::string& path) const {
    return !assigned_.contains(path) && !is_template(path) && (!is_auxiliary(path) || is_named_in(config_, path));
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
        groups_[join(name_words(target.group), " ")].push_back(&plan);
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
    const std::vector<std::string> words = name_words(path);
    for (std::size_t end = words.size(); end > 0; --end) {
      for (std::size_t count = std::min(end, kGroupWords); count > 0; --count) {
        const auto last = words.begin() + static_cast<std::ptrdiff_t>(end);
        const auto group = groups_.find(join({last - static_cast<std::ptrdiff_t>(count), last}, " "));
        if (group == groups_.end()) continue;
        // A Dockerfile in another folder, such as that of an example, builds an image of its own.
        const FileFormat* format = format_named(path);
        const bool is_beside =
            folder_of(path).empty() || lies_in(path, folder_of(group->second.front()->stated.build.file));
        return is_beside || format == nullptr || format->role != FileRole::dockerfile ? &group->second : nullptr;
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

  /// What a Dockerfile installs is judged in its image, and what only constrains ships nothing.
  void add_requirements_targets(std::set<std::string> installed) {
    for (const auto& [path, file] : files_) {
      for (const PlacedText& included : option_values(file.options, "--constraint")) {
        installed.insert(resolve_path(folder_of(path), included.text).value_or(""));
      }
    }
    for (const auto& [path, file] : files_) {
      const bool compiled = path.ends_with(".in") && files_.contains(path.substr(0, path.size() - 2) + "txt");
      if (file.role != FileRole::requirements || installed.contains(path) || compiled) continue;
      if (may_be_target(path) && !is_constraints_file(path)) add_plan(path, path).parts.push_back({path});
    }
  }

  /// A rule with files whose pattern is a plain name that no target has makes that target.
  void add_configured_targets() {
    for (const TargetRule& rule : config_.targets) {
      if (rule.files.empty() || rule.pattern.find_first_of("*?") != std::string::npos) continue;
      if (plans_.contains(lower(rule.pattern)) || groups_.contains(join(name_words(rule.pattern), " "))) continue;
      if (plans_.contains(rule.pattern) || !rule.dockerfile.empty()) continue;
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

  void add_rule_files(TargetPlan& plan) {
    for (const TargetRule& rule : config_.targets) {
      if (!rule_matches(rule, plan.stated)) continue;
      for (const auto& path : rule_files_[&rule]) plan.parts.push_back({path});
    }
  }

  /// A requirements file or a project that no image installs gets its Python as it would from pyenv or uv.
  void take_pinned_python(TargetPlan& plan, std::vector<Problem>& problems) const {
    const std::string& path = plan.stated.build.file;
    const auto file = files_.find(path);
    if (plan.is_build || file == files_.end() || !file->second.conda.empty()) return;
    if (file->second.role != FileRole::requirements && !file->second.project) return;
    try {
      if (const std::string python = pinned_python(parsed_.files(), path); !python.empty()) plan.stated.python = python;
    } catch (const Error& error) {
      problems.push_back(
          {{path}, std::string("its `.python-version` cannot be read: ") + error.what(), unchecked_kind(error.kind())});
    }
  }

  /// One plan for each platform. The builds of a Dockerfile have theirs already.
  std::vector<TargetPlan> with_rules_applied(TargetPlan plan) const {
    Target& target = plan.stated;
    std::vector<std::string> platforms = {target.platform};
    for (const TargetRule& rule : config_.targets) {
      if (!rule_matches(rule, target)) continue;
      if (!rule.cuda.empty()) target.cuda = rule.cuda;
      if (!rule.python.empty()) target.python = rule.python;
      if (!rule.platforms.empty() && (!plan.is_build || !has(rule.platforms, target.platform)))
        platforms = rule.platforms;
    }
    std::vector<TargetPlan> plans;
    for (const std::string& platform : std::set(platforms.begin(), platforms.end())) {
      Target& own = plans.emplace_back(plan).stated;
      own.platform = own.build.platform = platform;
      if (platform != platforms.front()) own.name += (own.variant.empty() ? "/" : "-") + platform;
    }
    return plans;
  }

  /// Beside a context.yaml, the root's project belongs to its variants.
  void add_project_targets(bool has_context) {
    std::map<std::string_view, std::vector<std::string>> by_folder;
    for (const auto& [path, file] : files_) {
      if (!may_be_target(path)) continue;
      add_plans(plan_conda_file(path, file));
      if (!file.project || (has_context && folder_of(path).empty())) continue;
      auto& paths = by_folder[folder_of(path)];
      paths.insert(base_name(path) == kRootProject ? paths.begin() : paths.end(), path);
    }
    for (const std::string& path : assigned_) {
      if (files_.at(path).project) by_folder.erase(folder_of(path));
    }
    for (const auto& [folder, paths] : by_folder) add_plans(plan_python_project(paths, parsed_));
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
};

}  // namespace

TargetPlans plan_targets(ParsedFiles& files, const std::vector<Build>& stated, std::vector<Problem>& problems) {
  return TargetPlanner(files).plan(stated, problems);
}

bool states_builds(std::string_view path) {
  return path == kRepositoryConfig || may_state_builds(path);
}

}  // namespace abibot
