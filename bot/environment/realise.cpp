#include "bot/environment/realise.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/install.hpp"
#include "bot/environment/system.hpp"

namespace abibot {
namespace {

/// A stated version is read from the sources' wheel of that version.
void find_stand_in(const PythonSource& python, const Interpreter& interpreter, Installed& stated) {
  const auto version = parse_python_version(stated.version);
  const auto& list = python.releases(stated.name, {}, interpreter);
  const auto same = std::ranges::find_if(
      list.releases, [&](const Release& release) { return release.version == version && release.is_wheel(); });
  if (same == list.releases.end()) {
    stated.problem =
        Error("the image is only stated to ship it, and no source has a wheel of that version", list.failure_kind());
    return;
  }
  stated.file = same->file;
  stated.evidence += fmt::format(" {} stands in for its {}.", code(same->file.filename), stated.name);
}

std::string site_of_prefix(const std::string& prefix, const std::string& python) {
  return fmt::format("{}/lib/python{}/site-packages", prefix, python);
}

/// Leaves `target` and `system` empty, so that targets which differ only in those can share the result.
class Realiser {
 public:
  Realiser(const PythonSource& python, const Target& target, const Runtime& runtime)
      : python_(python),
        target_(target),
        image_(runtime.image),
        knowledge_(runtime.hidden() ? Knowledge::partial : Knowledge::whole) {
    blank_.runtime = runtime;
    const std::string version = target.python.empty() && image_ ? image_->python : target.python;
    blank_.python_guessed = version.empty();
    blank_.interpreter = {version.empty() ? Interpreter().python : version, target.platform,
                          image_ ? image_->glibc : ""};
    open_system_python();
  }

  Environments run() && {
    for (const Step& step : target_.recipe.steps) {
      std::visit([&](const auto& action) { apply(action, step.location); }, step.action);
    }
    Environments all = {environment_at(target_.recipe.prefix)};
    for (const auto& [prefix, environment] : environments_) {
      if (prefix != target_.recipe.prefix) all.push_back(environment_at(prefix));
    }
    return all;
  }

 private:
  /// A package that was compiled, and what was installed at that moment.
  struct Compiled {
    std::string label;
    Location location;
    std::map<std::string, std::string> versions;
  };

  void add_from_image(Environment& environment, const Package& package) const {
    auto installed = installed_package({image_, &package}, Installed::Origin::image, environment.interpreter);
    installed.evidence = environment.runtime.evidence;
    installed.pin = target_.image;
    environment.distributions.emplace(package.name, std::move(installed));
  }

  void open_system_python() {
    Environment& environment = environments_[""] = blank_;
    if (image_) {
      // A Python of another version, as a system package brings it, sees nothing of what the image's has.
      const bool own = image_->python.empty() || image_->python == environment.interpreter.python;
      for (std::size_t i = 0; own && i < image_->packages.size(); ++i) add_from_image(environment, image_->packages[i]);
      if (!environment.python_guessed) environment.site_folder = image_->site_folder(environment.interpreter.python);
      return;
    }
    for (const auto& [name, version] : environment.runtime.versions) {
      auto& stated = environment.distributions[name] = {.name = name,
                                                        .version = version,
                                                        .origin = Installed::Origin::stated,
                                                        .evidence = environment.runtime.evidence,
                                                        .pin = target_.image};
      find_stand_in(python_, environment.interpreter, stated);
    }
  }

  Environment& create(const std::string& prefix, const std::string& python) {
    Environment& environment = environments_[prefix] = blank_;
    environment.prefix = prefix;
    if (!python.empty()) environment.interpreter.python = python;
    environment.python_guessed = environment.python_guessed && python.empty();
    if (!environment.python_guessed) environment.site_folder = site_of_prefix(prefix, environment.interpreter.python);
    compiled_.erase(prefix);
    sees_system_.erase(prefix);
    return environment;
  }

  /// A prefix that the recipe did not make is one that the image brings.
  Environment& environment_at(const std::string& prefix) {
    if (!environments_.contains(prefix)) {
      Environment& environment = create(prefix, {});
      for (std::size_t i = 0; image_ && i < image_->hidden.size(); ++i) {
        const Package& package = image_->hidden[i];
        if (!lies_in(package.root, prefix + "/lib")) continue;
        environment.site_folder = package.root;
        const auto folder = base_name(folder_of(package.root));
        if (folder.starts_with("python3.")) environment.interpreter.python = folder.substr(folder.find('3'));
        add_from_image(environment, package);
      }
    }
    Environment& environment = environments_.at(prefix);
    if (!sees_system_.contains(prefix)) return environment;
    std::erase_if(environment.distributions, [](const auto& entry) { return entry.second.inherited; });
    for (const auto& [name, distribution] : environments_.at("").distributions) {
      const auto [entry, added] = environment.distributions.emplace(name, distribution);
      entry->second.inherited = added;
    }
    return environment;
  }

  void note_compiled(const Environment& environment, const std::string& label, const Location& location) {
    Compiled& compiled = compiled_[environment.prefix].emplace_back(Compiled{label, location});
    for (const auto& [name, distribution] : environment.distributions) {
      if (name != label && !distribution.version.empty()) compiled.versions.emplace(name, distribution.version);
    }
  }

  void apply(const Install& install, const Location& location) {
    if (install.stands_in && image_) return;
    Environment& environment = environment_at(install.prefix);
    const auto before = environment.distributions;
    run_install(python_, environment, install, location, knowledge_);

    const auto is_new = [&](const Installed& now) {
      const auto old = before.find(now.name);
      return old == before.end() || old->second.step != now.step;
    };
    auto& compiled = compiled_[install.prefix];
    std::erase_if(compiled, [&](const Compiled& each) {
      const Installed* now = environment.find(each.label);
      return now != nullptr && is_new(*now);
    });
    for (Compiled& each : compiled) {
      std::erase_if(each.versions, [&](const auto& entry) {
        const Installed* now = environment.find(entry.first);
        if (now == nullptr || now->version == entry.second || now->version.empty()) return false;
        if (!before.contains(entry.first)) return true;
        environment.outdated_builds.push_back({each.label, each.location, before.at(entry.first)});
        return true;
      });
    }
    for (const auto& [name, now] : environment.distributions) {
      if (now.origin == Installed::Origin::built && now.is_pinned() && is_new(now))
        note_compiled(environment, name, location);
    }
  }

  void apply(const Uninstall& uninstall, const Location& /*location*/) {
    Environment& environment = environment_at(uninstall.prefix);
    for (const auto& name : uninstall.names) {
      environment.distributions.erase(name);
      forget_build(environment, name);
    }
  }

  void forget_build(Environment& environment, const std::string& label) {
    std::erase_if(compiled_[environment.prefix], [&](const Compiled& each) { return each.label == label; });
    std::erase_if(environment.outdated_builds, [&](const OutdatedBuild& each) { return each.built == label; });
  }

  void apply(const CreateEnvironment& creation, const Location& /*location*/) {
    create(creation.prefix, creation.python);
    if (creation.system_site_packages && !creation.prefix.empty()) sees_system_.insert(creation.prefix);
  }

  void apply(const BuildFromSource& build, const Location& location) {
    Environment& environment = environment_at(build.prefix);
    const std::string& label = build.name.empty() ? build.source : build.name;
    forget_build(environment, label);
    if (build.uses_installed) note_compiled(environment, label, location);
    if (build.name.empty()) return;
    environment.distributions[build.name] = {
        .name = build.name, .origin = Installed::Origin::built, .pin = Pin{.name = build.name, .location = location}};
  }

  void apply(const Opaque& /*step*/, const Location& /*location*/) { knowledge_ = Knowledge::partial; }

  void apply(const RefusedLine& line, const Location& location) {
    environments_.at("").failures.push_back(
        {FailedStep::Reason::refused_line, line.subject, {}, location, {}, line.reason});
  }

  // The files of these steps are not read. The rules take them as possible suppliers of what is missing.
  void apply(const AddSystemPackages& /*packages*/, const Location& /*location*/) {}
  void apply(const CopyFiles& /*copy*/, const Location& /*location*/) {}

  const PythonSource& python_;
  const Target& target_;
  std::shared_ptr<const Image> image_;
  Knowledge knowledge_;
  /// What every environment of the target starts as.
  Environment blank_;
  /// Each by its prefix.
  std::map<std::string, Environment> environments_;
  std::map<std::string, std::vector<Compiled>> compiled_;
  Names sees_system_;
};

std::shared_ptr<const System> shared_system(const Readers& readers, const Target& target, const Runtime& runtime) {
  const std::string inputs = encode(Target{.cuda = target.cuda,
                                           .platform = target.platform,
                                           .library_path = target.library_path,
                                           .ldconfig = target.ldconfig,
                                           .recipe = {.variables = target.recipe.variables}});
  return readers.systems.get(inputs + runtime.evidence, [&] {
    return std::make_shared<const System>(runtime_system(readers.config, target, runtime));
  });
}

}  // namespace

Environments realise(const Readers& readers, const Target& target, const Runtime& runtime) {
  const std::string inputs =
      encode(Target{
          .python = target.python, .platform = target.platform, .image = target.image, .recipe = target.recipe}) +
      encode(runtime.state) + runtime.evidence;
  Environments environments =
      readers.installs.get(sha256_hex(inputs), [&] { return Realiser(readers.python, target, runtime).run(); });
  const auto system = shared_system(readers, target, runtime);
  for (Environment& environment : environments) {
    environment.target = target;
    environment.runtime = runtime;
    environment.system = system;
  }
  return environments;
}

Environment bare_environment(const Readers& readers, const Target& target) {
  return {
      .target = target, .runtime = {.reference = base_reference(target)}, .system = shared_system(readers, target, {})};
}

}  // namespace abibot
