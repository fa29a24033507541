#include "bot/verify/image_commands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/system.hpp"
#include "bot/verify/shell.hpp"

namespace abibot {
namespace {

std::string in_image(const Target& target, const std::string& program, const std::vector<std::string>& arguments,
                     const std::vector<std::string>& options = {}) {
  return run_in(target, image_reference(*target.image), program, arguments, options);
}

std::string python_string(std::string_view text) {
  return "\"" + replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + "\"";
}

/// The wheel that serves the target's CUDA major, else the plain one.
std::string variant_wheel(const Library& library, const Target& target) {
  const auto own = std::ranges::find_if(
      library.wheels, [&](const std::string& wheel) { return wheel.ends_with("-cu" + target.cuda_major()); });
  return own != library.wheels.end() ? *own : library.wheels.front();
}

/// The commands for an image that was read. Each probes something that it holds.
class ImageProbes {
 public:
  ImageProbes(const Target& target, const Runtime& runtime)
      : target_(target),
        image_(*runtime.image),
        cuda_major_(cuda_major_of(target, runtime)),
        options_(loader_options(target, runtime)) {}

  void probe(const Library& library, std::vector<Verification>& commands) const {
    std::vector<const Package*> held;
    for (const auto& wheel : library.wheels) {
      if (const Package* package = image_.find(wheel)) held.push_back(package);
    }
    if (!held.empty() && !image_.interpreter.empty()) {
      const Package* own = image_.find(variant_wheel(library, target_));
      // The plain wheel may only choose among the others, which then hold the code.
      const Package& package = own != nullptr ? *own : *held.back();
      commands.push_back(show_version(package));
      const auto module = library.module.empty() ? module_of(package) : library.module;
      if (!module.empty()) commands.push_back(import_module(replace_all(module, "{cuda_major}", cuda_major_), package));
    }
    for (const auto& name : library.dlopen) {
      if (holds_file(name)) commands.push_back(open_library(name));
    }
  }

 private:
  static std::string module_of(const Package& package) {
    const auto binaries = package.binaries();
    const auto importable = std::ranges::find_if(binaries, [](const std::string& path) {
      const auto top = path.substr(0, path.find('/'));
      return top == path ? !top.starts_with("lib") : !contains(top, ".") && !contains(top, "-");
    });
    return importable != binaries.end() ? importable->substr(0, importable->find_first_of("/.")) : "";
  }

  bool holds_file(const std::string& name) const {
    const auto lists = [&](const Package& package) {
      return std::ranges::any_of(package.files, [&](const auto& file) { return base_name(file.first) == name; });
    };
    return lists(image_.system.tree) || std::ranges::any_of(image_.packages, lists);
  }

  Verification show_version(const Package& package) const {
    const auto script =
        fmt::format("import importlib.metadata as m; print(\"Version:\", m.version({}))", python_string(package.name));
    const auto arguments = image_.find("pip") != nullptr ? std::vector<std::string>{"-m", "pip", "show", package.name}
                                                         : std::vector<std::string>{"-c", script};
    return {target_.name, in_image(target_, image_.interpreter, arguments),
            outcomes("Version: " + package.version, "another version, or none")};
  }

  Verification import_module(const std::string& module, const Package& package) const {
    auto options = options_;
    if (needs_driver(package)) options.insert(options.end(), {"--gpus", "all"});
    const auto script = fmt::format("__import__({}); print(\"ok\")", python_string(module));

    const auto arguments = {std::string("-c"),
                            is_module_name(module) ? fmt::format("import {}; print(\"ok\")", module) : script};
    return {target_.name, in_image(target_, image_.interpreter, arguments, options), outcomes("ok", "an ImportError")};
  }

  Verification open_library(const std::string& name) const {
    if (!image_.interpreter.empty()) {
      const auto script = fmt::format("import ctypes; ctypes.CDLL({}); print(\"ok\")", python_string(name));
      return {target_.name, in_image(target_, image_.interpreter, {"-c", script}, options_),
              outcomes("ok", "an OSError")};
    }
    // The loader only complains of a library that it cannot preload, so the test is that it says nothing.
    const auto script =
        fmt::format(R"(said=$(LD_BIND_NOW=1 LD_PRELOAD={} sh -c : 2>&1); echo "${{said:-ok}}"; test -z "$said")",
                    shell_quote(name));
    return {target_.name, in_image(target_, "sh", {"-c", script}, options_), outcomes("ok", "the loader's complaint")};
  }

  const Target& target_;
  const Image& image_;
  std::string cuda_major_;
  std::vector<std::string> options_;
};

/// Asks an image that was not read for a wheel's version. Such an image may have no pip, and no Python either.
Verification look_for_wheel(const Target& target, const Runtime& runtime, const std::string& wheel,
                            const MovedLibrary& library) {
  const auto script =
      fmt::format("python3 -m pip show {} 2>/dev/null || find / -xdev -iname {}-\\*.dist-info | grep . || echo none",
                  shell_quote(wheel), shell_quote(replace_all(wheel, "-", "_")));
  const bool built = has_dockerfile(target);
  const auto command = built ? build_command(target) + " && " + run_in(target, built_tag(target), "sh", {"-c", script})
                             : in_image(target, "sh", {"-c", script});
  const auto expect = [&](const std::string& sound, std::string_view broken) {
    return Verification{target.name, command, outcomes(sound, broken)};
  };
  if (const auto stated = runtime.versions.find(wheel); !built && stated != runtime.versions.end())
    return expect("Version: " + stated->second, "another version, or none");
  if (!library.version.empty()) {
    return built ? expect("Version: " + library.version, "another version, or none")
                 : expect("Version: " + library.version + ", or none if only your own build installs it",
                          "another version");
  }
  return expect(library.sdk_ref.empty() ? "none, or the version that it printed before this change"
                                        : "none, or the version of the SDK " + library.sdk_ref,
                "another version");
}

/// Each value is quoted for the shell, since a pull request names the targets and the images.
std::string fill_template(std::string_view text, const Target& target, const Runtime& runtime) {
  const std::map<std::string_view, std::string> values = {
      {"{target}", target.name},
      {"{group}", target.group},
      {"{variant}", target.variant},
      {"{cuda}", cuda_of(target, runtime)},
      {"{cuda_major}", cuda_major_of(target, runtime)},
      {"{python}", target.python.empty() && runtime.image ? runtime.image->python : target.python},
      {"{platform}", target.platform},
      {"{image}", runtime.reference}};
  std::string command;
  while (!text.empty()) {
    const auto value = text.starts_with('{') ? values.find(text.substr(0, text.find('}') + 1)) : values.end();
    // A template that speaks of CUDA or of the image is not for a target without one.
    if (value != values.end() && value->second.empty()) return {};
    command += value != values.end() ? shell_quote(value->second) : std::string(1, text.front());
    text.remove_prefix(value != values.end() ? value->first.size() : 1);
  }
  return command;
}

}  // namespace

std::vector<std::string> loader_options(const Target& target, const Runtime& runtime) {
  if (!runtime.image) return {};
  auto folders = library_path_of(target, *runtime.image);
  extend(folders, newly_cached_folders(target, *runtime.image));
  if (folders == library_path_of({}, *runtime.image)) return {};
  return {"-e", "LD_LIBRARY_PATH=" + join(folders, ":")};
}

bool needs_driver(const Package& package) {
  try {
    return std::ranges::any_of(package.read_elf(package.binaries()), [](const ElfReading& reading) {
      return reading.facts && has(reading.facts->needed, "libcuda.so.1");
    });
  } catch (const Error&) {
    return false;  // The loader's rule lists it as unchecked.
  }
}

std::vector<Verification> runtime_commands(const Config& config, const Target& target, const Runtime& runtime,
                                           const std::vector<MovedLibrary>& moved) {
  std::vector<Verification> commands;
  for (const MovedLibrary& each : moved) {
    const std::string& name = each.name;
    const auto entry = config.libraries.find(name);
    const Library* known = entry != config.libraries.end() ? &entry->second : config.library_of_wheel(name);
    const Library library = known != nullptr ? *known : Library{.name = name, .wheels = {name}};
    if (runtime.image) {
      ImageProbes(target, runtime).probe(library, commands);
    } else if ((has_dockerfile(target) || target.image) && !library.wheels.empty()) {
      commands.push_back(look_for_wheel(target, runtime, variant_wheel(library, target), each));
    }
  }
  for (const auto& text : config.verify) {
    auto command = fill_template(text, target, runtime);
    if (!command.empty())
      commands.push_back({target.name, std::move(command), outcomes("exit status 0", "another status")});
  }
  std::vector<Verification> distinct;
  for (const auto& command : commands) add_once(distinct, command);
  return distinct;
}

}  // namespace abibot
