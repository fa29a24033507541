#include "bot/pins/targets.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/pins/device.hpp"
#include "bot/pins/mismatch.hpp"
#include "bot/pins/target_pins.hpp"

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

struct TargetDraft {
  Target target;
  std::vector<Pin> context_pins;
  /// Projects are added last, when the device that selects their extras is known.
  std::vector<std::string> projects;
  bool is_project = false;
};

class TargetFinder {
 public:
  TargetFinder(const PinFiles& files, const PythonProjects& projects, const Config& config)
      : files_(files), projects_(projects), config_(config) {}

  std::vector<Target> find() {
    find_assigned_files();
    const bool has_context = add_context_targets();
    if (has_context) {
      add_files_to_groups();
    } else {
      add_file_targets();
    }
    add_configured_targets();
    const auto root = files_.find(kRootProject);
    const bool shares_root = root != files_.end() && !assigned_.contains(root->first);
    for (auto& [name, draft] : drafts_) {
      apply_rules(draft);
      if (shares_root) add_once(draft.projects, root->first);
      add_projects(draft);
    }
    const bool ships_root = shares_root && root->second.project && !has_context && !root_is_covered(root->second);
    for (const auto& [path, file] : files_) {
      if (file.project && !assigned_.contains(path) && (path != kRootProject || ships_root))
        add_project_targets(path, file);
    }
    std::vector<Target> targets;
    targets.reserve(drafts_.size());
    for (auto& [name, draft] : drafts_) targets.push_back(finish(std::move(draft.target)));
    return targets;
  }

 private:
  TargetDraft& add_draft(const std::string& name) {
    TargetDraft& draft = drafts_[name];
    draft.target.name = name;
    return draft;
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
      if (file.format != PinFormat::context) continue;
      found = found || !file.sections.empty() || !file.problems.empty();
      for (const Section& section : file.sections) {
        TargetDraft& draft = add_draft(drafts_.contains(section.name) ? path + ":" + section.name : section.name);
        Target& target = draft.target;
        const auto slash = section.name.rfind('/');
        target.group = section.name.substr(0, slash);
        if (slash != std::string::npos) target.variant = section.name.substr(slash + 1);
        target.python = section.python;
        target.image = section.image;
        target.pins = draft.context_pins = section.pins;
        const auto device = parse_device(target.variant);
        if (!device || device->kind == "cuda")
          target.cuda = device && !device->version.empty() ? device->version : section.cuda;
        groups_[join(path_words(target.group), " ")].push_back(&draft);
      }
    }
    return found;
  }

  void add_file(TargetDraft& draft, const std::string& path) const {
    const ParsedFile& file = files_.at(path);
    Target& target = draft.target;
    if (file.format == PinFormat::pyproject) return add_once(draft.projects, path);
    if (!installs(file)) return;
    std::vector<Pin> pins = pins_with_includes(files_, path);
    if (is_constraints(path)) {
      for (Pin& pin : pins) pin.role = PinRole::constraint;
    }
    add_file_pins(target, std::move(pins), draft.context_pins);
    if (!file.library_path.empty()) target.library_path = file.library_path;
    if (file.ldconfig) target.ldconfig = file.ldconfig;
    // What a Dockerfile says of its own image does not describe another.
    if (target.image || !file.image) return;
    target.image = file.image;
    if (target.python.empty()) target.python = file.python;
  }

  static bool installs(const ParsedFile& file) {
    return file.format == PinFormat::requirements || file.format == PinFormat::dockerfile ||
           file.format == PinFormat::shell_script;
  }

  static bool is_constraints(std::string_view path) {
    const std::string name = lower(base_name(path));
    return contains(name, "constraints") && !name.starts_with("requirements");
  }

  /// The group that is named last in the path: `a/b/x.sh` is more about `b` than about `a`.
  const std::vector<TargetDraft*>* group_named_by(std::string_view path) const {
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
      const auto* group =
          installs(file) && !assigned_.contains(path) && format_of(path, config_) ? group_named_by(path) : nullptr;
      if (group == nullptr) continue;
      const auto device = find_device(path);
      for (TargetDraft* draft : *group) {
        const auto own = parse_device(draft->target.variant);
        if (!device || !own || describes(*device, *own)) add_file(*draft, path);
      }
    }
  }

  void add_file_targets() {
    // What a Dockerfile installs is judged in its image, and what only constrains ships nothing.
    std::set<std::string> parts;
    for (const auto& [path, file] : files_) {
      for (const Include& include : file.includes) {
        if (include.constraint || file.format == PinFormat::dockerfile) parts.insert(include.path);
      }
    }
    for (const auto& [path, file] : files_) {
      if (assigned_.contains(path) || format_of(path, config_) != file.format) continue;
      const bool compiled = path.ends_with(".in") && files_.contains(path.substr(0, path.size() - 2) + "txt");
      const bool whole =
          file.format == PinFormat::requirements && !parts.contains(path) && !is_constraints(path) && !compiled;
      if (!whole && file.format != PinFormat::dockerfile) continue;
      TargetDraft& draft = add_draft(path);
      add_file(draft, path);
      if (!file.image) draft.target.python = file.python;
    }
  }

  /// A rule with files whose pattern is a plain name that no target has makes that target.
  void add_configured_targets() {
    for (const TargetRule& rule : config_.targets) {
      if (rule.files.empty() || rule.pattern.find_first_of("*?") != std::string::npos) continue;
      if (drafts_.contains(lower(rule.pattern)) || groups_.contains(join(path_words(rule.pattern), " "))) continue;
      if (drafts_.contains(rule.pattern)) continue;
      Target& target = add_draft(rule.pattern).target;
      if (const auto device = parse_device(base_name(rule.pattern)); device && contains(rule.pattern, "/")) {
        target.group = lower(folder_of(rule.pattern));
        target.variant = lower(base_name(rule.pattern));
        if (device->kind == "cuda") target.cuda = device->version;
      } else {
        target.group = lower(rule.pattern);
      }
    }
  }

  void apply_rules(TargetDraft& draft) const {
    Target& target = draft.target;
    for (const TargetRule& rule : config_.targets) {
      if (!rule_matches(rule, target)) continue;
      if (const auto paths = rule_files_.find(&rule); paths != rule_files_.end() && !draft.is_project) {
        for (const auto& path : paths->second) add_file(draft, path);
      }
      if (!rule.cuda.empty()) target.cuda = rule.cuda;
      if (!rule.python.empty()) target.python = rule.python;
      if (!rule.platforms.empty()) target.platform = rule.platforms.front();
    }
    guess_missing_cuda(target);
  }

  static void guess_missing_cuda(Target& target) {
    const auto device = parse_device(target.variant);
    if (target.cuda.empty() && (!device || device->kind == "cuda")) target.cuda = guess_cuda(target);
  }

  void add_projects(TargetDraft& draft) {
    Target& target = draft.target;
    // A Dockerfile installs its project last. A context's files are too many to have such an order.
    int step = 0;
    for (const Pin& pin : target.pins) step = target.group.empty() ? std::max(step, pin.step) : 0;
    for (const auto& path : draft.projects) {
      const auto extras = extras_for(files_.at(path), target);
      applied_extras_.insert(extras.begin(), extras.end());
      for (Pin& pin : projects_.pins(path, extras)) {
        if (!variant_overrides(draft, pin) || has(projects_.pins(path, {}), pin))
          target.pins.emplace_back(std::move(pin)).step = step;
      }
    }
  }

  /// Whether the context gives this variant its own version of a wheel, apart from the rest of its group.
  bool variant_overrides(const TargetDraft& draft, const Pin& wheel) const {
    const auto own = std::ranges::find_if(
        draft.context_pins, [&](const Pin& pin) { return pin.kind == wheel.kind && pin.name == wheel.name; });
    return own != draft.context_pins.end() && std::ranges::any_of(drafts_, [&](const auto& entry) {
             const TargetDraft& other = entry.second;
             return other.target.group == draft.target.group &&
                    std::ranges::any_of(other.context_pins, [&](const Pin& pin) {
                      return pin.kind == own->kind && pin.name == own->name && pin.text != own->text;
                    });
           });
  }

  bool root_is_covered(const FilePins& root) const {
    return !drafts_.empty() && std::ranges::all_of(root.sections, [&](const Section& extra) {
      return applied_extras_.contains(&extra) || std::ranges::all_of(extra.pins, &std::string::empty, &Pin::library);
    });
  }

  /// One target with all extras that can go together, and one for each extra that names a device or excludes another.
  void add_project_targets(const std::string& path, const FilePins& file) {
    std::vector<const Section*> joined;
    std::vector<const Section*> apart;
    std::vector<Pin> pins = file.pins;
    for (const Section& extra : file.sections) {
      const std::size_t size = pins.size();
      extend(pins, extra.pins);
      const bool alone = find_device(extra.name) || !wheel_conflicts(pins, "", Target().platform).empty();
      (alone ? apart : joined).push_back(&extra);
      if (alone) pins.resize(size);
    }
    const auto add = [&](const std::string& name, const std::vector<const Section*>& extras,
                         const std::string& variant) {
      TargetDraft& draft = add_draft(name);
      draft.is_project = true;
      draft.target.variant = variant;
      draft.target.python = python_for(file.project->requires_python);
      draft.target.pins = projects_.pins(path, extras);
      if (const auto device = find_device(variant, "cuda")) draft.target.cuda = device->version;
      apply_rules(draft);
      if (draft.target.pins.empty()) drafts_.erase(name);
    };
    add(path, joined, "");
    for (const Section* extra : apart)
      add(path + "[" + extra->name + "]", {extra}, find_device(extra->name) ? extra->name : "");
  }

  Target finish(Target target) const {
    guess_missing_cuda(target);
    choose_cuda_wheels(target, config_);
    std::set<Pin> seen;
    std::erase_if(target.pins, [&](const Pin& pin) {
      return (pin.kind == PinKind::wheel && pin.library.empty() && projects_.is_own(pin.name)) ||
             !seen.insert(pin).second;
    });
    return target;
  }

  const PinFiles& files_;
  const PythonProjects& projects_;
  const Config& config_;
  std::map<std::string, TargetDraft> drafts_;
  /// By the words of the group's name.
  std::map<std::string, std::vector<TargetDraft*>> groups_;
  std::map<const TargetRule*, std::vector<std::string>> rule_files_;
  std::set<std::string> assigned_;
  std::set<const Section*> applied_extras_;
};

}  // namespace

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

std::vector<Target> find_targets(const PinFiles& files, const PythonProjects& projects, const Config& config) {
  return TargetFinder(files, projects, config).find();
}

}  // namespace abibot
