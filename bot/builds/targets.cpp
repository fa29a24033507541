#include "bot/builds/targets.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/device.hpp"

namespace abibot {
namespace {

/// Whether the two name one package, or wheels of one library that differ only in their CUDA major.
bool same_package(const Pin& a, const Pin& b) {
  const auto stem = [](const Pin& pin) {
    return pin.library.empty() ? pin.name : pin.name.substr(0, pin.name.rfind("-cu1"));
  };
  return a.kind == b.kind && stem(a) == stem(b);
}

/// The catalogue's wheel that stands for the pin on the target; empty if the pin stays as it is.
std::string cuda_wheel(const Pin& pin, const Target& target, const Library& library) {
  const auto suffix = pin.name.rfind("-cu");
  const bool suffixed = suffix != std::string::npos && parse_unsigned(pin.name.substr(suffix + 3));
  const std::string stem = suffixed ? pin.name.substr(0, suffix) : pin.name;
  if (const auto own = stem + "-cu" + target.cuda_major(); has(library.wheels, own)) return own;
  for (const auto& extra : pin.extras) {
    if (has(library.wheels, stem + "-" + extra)) return stem + "-" + extra;
  }
  return {};
}

/// Whether the pin asks for a CUDA build, as `acme[cu13]` does, and the variant is for another kind of device.
bool is_for_other_device(const Pin& pin, const Target& target) {
  const auto device = parse_device(target.variant);
  return device && device->kind != "cuda" && find_device(pin.name + " " + join(pin.extras, " "), "cuda");
}

/// A variant declares a library, and its image has the wheel for its own CUDA major, whichever of them is pinned.
void choose_cuda_wheels(std::vector<Pin>& pins, const Target& target, const Config& config) {
  std::set<std::string> locked;
  for (const Pin& pin : pins) {
    if (pin.role == PinRole::lock && !pin.library.empty()) locked.insert(pin.name);
  }
  for (Pin& pin : pins) {
    if (pin.library.empty() || !pin.url.empty()) continue;
    const std::string wheel = cuda_wheel(pin, target, config.libraries.at(pin.library));
    if (wheel.empty() || wheel == pin.name || (pin.role == PinRole::lock && locked.contains(wheel))) continue;
    pin.name = wheel;
    pin.hashes.clear();
    std::erase_if(pin.extras, [](const std::string& extra) { return parse_device(extra).has_value(); });
  }
}

/// The project's extras that are named like the target's group, its device, or both (`group-cu13`).
std::vector<std::string> extras_for(const FilePins& project, const Target& target) {
  const std::string group = normalize_name(target.group);
  const auto device = target.cuda.empty() ? parse_device(target.variant) : Device{"cuda", target.cuda};
  std::vector<std::string> extras;
  for (const Section& extra : project.sections) {
    const auto named =
        parse_device(std::string_view(extra.name).substr(extra.name.starts_with(group + "-") ? group.size() + 1 : 0));
    if (extra.name == group || (named && device && describes(*named, *device))) extras.push_back(extra.name);
  }
  return extras;
}

class TargetMaker {
 public:
  TargetMaker(const TargetPlan& plan, ParsedFiles& files, const Surroundings& surroundings)
      : plan_(plan), files_(files), surroundings_(surroundings), result_{plan.stated} {}

  Interpretation make() && {
    target_.pins.clear();
    for (const Pin& pin : plan_.stated.pins)
      (pin.kind == PinKind::wheel ? declared_.pins : target_.pins).push_back(pin);
    if (plan_.is_build) add_build(target_.build, true);
    FileInstall together{.platform = target_.platform, .python = target_.python};
    for (const TargetPart& part : plan_.parts) {
      const FileRole role = role_of(part.path);
      if (role == FileRole::dockerfile)
        add_build({.file = part.path, .context = guess_context(part.path, files_), .platform = target_.platform},
                  false);
      if (role == FileRole::shell_script) add_script(part.path);
      if (role == FileRole::conda_environment) add_conda(part);
      if (role != FileRole::requirements) continue;
      FileInstall alone{.platform = target_.platform, .python = target_.python};
      FileInstall& install = part.declared ? alone : together;
      (is_constraints_file(part.path) ? install.constraints : install.requirements).push_back(part.path);
      if (part.declared) add(recipe_of(alone, files_), true, [&](const Pin& pin) { return is_in_context(pin); });
    }
    if (!together.requirements.empty() || !together.constraints.empty()) {
      add(recipe_of(together, files_), false, [&](const Pin& pin) { return is_in_context(pin); });
    }
    // The device selects a project's extras, so projects come last.
    guess_missing_cuda();
    for (const TargetPart& part : plan_.parts) {
      if (role_of(part.path) == FileRole::python_project) add_project(part);
    }
    finish();
    return std::move(result_);
  }

 private:
  using PinFilter = std::function<bool(const Pin&)>;

  FileRole role_of(const std::string& path) const {
    const FileFormat* format = format_of(path, files_.config());
    return format != nullptr ? format->role : FileRole::requirements;
  }

  /// Of a context.yaml or of the configuration, and so without a Dockerfile of its own.
  bool is_variant() const { return !plan_.stated.group.empty() && !plan_.is_build; }

  bool is_in_context(const Pin& pin) const {
    return std::ranges::any_of(plan_.stated.pins, [&](const Pin& winner) { return same_package(winner, pin); });
  }

  void guess_missing_cuda() {
    const auto device = parse_device(target_.variant);
    if (!target_.cuda.empty() || (device && device->kind != "cuda")) return;
    Target whole = target_;
    extend(whole.pins, declared_.pins);
    list_installed_pins(whole);
    target_.cuda = guess_cuda(whole);
  }

  /// Appends a part's steps, without the pins that `dropped` accepts.
  void add(Interpretation part, bool declared, const PinFilter& dropped) {
    extend(result_.problems, part.problems);
    extend(result_.installed_files, part.installed_files);
    std::set<Pin> installed;
    for (Step& step : part.target.recipe.steps) {
      auto* install = std::get_if<Install>(&step.action);
      if (install != nullptr) installed.insert(install->pins.begin(), install->pins.end());
      const bool emptied = install != nullptr && std::erase_if(install->pins, dropped) > 0 && install->pins.empty();
      if (install != nullptr && (declared || install->stands_in)) {
        extend(declared_.pins, install->pins);
        if (!is_variant()) declared_.installer = install->installer;
        if (!is_variant()) declared_.locked = install->locked;
      } else if (!emptied) {
        target_.recipe.steps.push_back(std::move(step));
      }
    }
    for (const Pin& pin : part.target.pins) {
      if (!installed.contains(pin) && !dropped(pin)) add_once(target_.pins, pin);
    }
  }

  void add_build(const Build& build, bool own) {
    const bool is_known =
        plan_.interpreted && plan_.interpreted->target.build == build && surroundings_.image == nullptr;
    Interpretation part = is_known ? *plan_.interpreted : recipe_of(build, files_, surroundings_);
    Target& built = part.target;
    if (!built.library_path.empty()) target_.library_path = built.library_path;
    if (built.ldconfig) target_.ldconfig = built.ldconfig;
    extend(target_.recipe.overrides, built.recipe.overrides);
    extend(target_.archives, built.archives);
    extend(target_.cargo.runs, built.cargo.runs);
    target_.cargo.variables.merge(built.cargo.variables);
    // What a Dockerfile says of its own image does not describe another.
    if (own || (!target_.image && built.image)) {
      if (!target_.image) target_.image = built.image;
      if (target_.python.empty()) target_.python = built.python;
      target_.built_on = built.built_on;
      target_.recipe.unknown_base = built.recipe.unknown_base;
      target_.recipe.prefix = built.recipe.prefix;
      target_.recipe.copies = built.recipe.copies;
      target_.recipe.variables = built.recipe.variables;
    } else {
      fit_to_variant(built.recipe.steps);
    }
    add(std::move(part), false, [&](const Pin& pin) { return is_in_context(pin); });
  }

  /// A Dockerfile that is tied to a variant only by its path is given its values by something that is not read. Its
  /// installs go into the variant's one Python, and what it leaves open is what the variant declares.
  static void fit_to_variant(std::vector<Step>& steps) {
    std::erase_if(steps, [](const Step& step) {
      const auto& action = step.action;
      return std::holds_alternative<Opaque>(action) || std::holds_alternative<RefusedLine>(action) ||
             std::holds_alternative<CreateEnvironment>(action);
    });
    for (Step& step : steps) {
      std::visit(
          [](auto& action) {
            if constexpr (requires { action.prefix; }) action.prefix.clear();
            if constexpr (requires { action.exact; }) action.exact = false;
          },
          step.action);
    }
  }

  void add_script(const std::string& path) {
    FilePins script;
    attempt(script, {path}, [&] { script.pins = pins_in_script(path, files_); });
    for (const Pin& pin : script.pins) {
      if (!is_in_context(pin)) add_once(pin.kind == PinKind::wheel ? declared_.pins : target_.pins, pin);
    }
  }

  void add_conda(const TargetPart& part) {
    const FilePins& file = files_.read(part.path, *format_of(part.path, files_.config()));
    const auto environment =
        std::ranges::find(file.conda, part.groups.empty() ? "" : part.groups[0], &CondaEnvironment::name);
    if (environment == file.conda.end()) return;
    auto& steps = target_.recipe.steps;
    for (const PlacedText& package : environment->packages)
      steps.push_back({AddSystemPackages{{package.text}}, package.locate(0)});
    if (environment->pip.text.empty()) return;
    // pip leaves alone what conda has installed, so a dependency that it would resolve may never be installed.
    const auto is_tool = [](const PlacedText& package) {
      return has(std::array{"python", "pip"}, package.text.substr(0, package.text.find_first_of(" =<>")));
    };
    if (!std::ranges::all_of(environment->packages, is_tool))
      steps.push_back({Opaque{part.path, "conda's packages are not read"}, {part.path}});
    add(recipe_of(FileInstall{.requirements = {part.path},
                              .platform = target_.platform,
                              .python = target_.python,
                              .text = environment->pip},
                  files_),
        false, [](const Pin&) { return false; });
  }

  void add_project(const TargetPart& part) {
    FileInstall install{
        .project = part.path, .groups = part.groups, .platform = target_.platform, .python = target_.python};
    if (install.python.empty() && surroundings_.image != nullptr) install.python = surroundings_.image->python;
    // A variant's own version wins over that of an extra, which is written for the whole group.
    const std::vector<Pin> common =
        plan_.own_versions.empty() ? std::vector<Pin>() : recipe_of(install, files_).target.pins;
    install.extras = part.extras ? *part.extras
                                 : extras_for(files_.read(part.path, *format_of(part.path, files_.config())), target_);
    add(recipe_of(install, files_), part.declared, [&](const Pin& pin) {
      return has(plan_.own_versions, pin.name) && std::ranges::count(common, pin.location, &Pin::location) == 0;
    });
  }

  void finish() {
    guess_missing_cuda();
    auto& steps = target_.recipe.steps;
    if (is_variant()) {
      // A package that the repository builds is in the image as built there, not as an index has it.
      std::set<std::string> own;
      for (const auto& [path, file] : files_.named()) {
        if (file.project) own.insert(file.project->name);
      }
      std::erase_if(declared_.pins, [&](const Pin& pin) {
        return pin.library.empty() ? own.contains(pin.name) : is_for_other_device(pin, target_);
      });
      choose_cuda_wheels(declared_.pins, target_, files_.config());
    }
    std::set<Pin> seen;
    for (Pin& pin : declared_.pins) pin.step = 0;
    std::erase_if(declared_.pins, [&](const Pin& pin) { return !seen.insert(pin).second; });
    if (!declared_.pins.empty()) steps.insert(steps.begin(), {declared_, declared_.pins.front().location});
    list_installed_pins(target_);
  }

  const TargetPlan& plan_;
  ParsedFiles& files_;
  const Surroundings& surroundings_;
  Interpretation result_;
  Target& target_ = result_.target;
  Install declared_{.stands_in = true};
};

}  // namespace

Interpretation make_target(const TargetPlan& plan, ParsedFiles& files, const Surroundings& surroundings) {
  return TargetMaker(plan, files, surroundings).make();
}

bool is_constraints_file(std::string_view path) {
  const std::string name = lower(base_name(path));
  return contains(name, "constraints") && !name.starts_with("requirements");
}

}  // namespace abibot
