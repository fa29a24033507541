#include "bot/environment/local/prefix.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gnu/libc-version.h>
#include <sys/utsname.h>

#include "analyzers/base/system/environment.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/image/loader_cache.hpp"
#include "analyzers/image/python_layout.hpp"
#include "bot/environment/local/disk.hpp"
#include "bot/environment/local/folder.hpp"
#include "bot/environment/system.hpp"

namespace abibot {
namespace {

bool is_present(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::exists(path, absent);
}

std::string venv_setting(const std::filesystem::path& prefix, std::string_view key) {
  const std::string settings = is_present(prefix / "pyvenv.cfg") ? read_file(prefix / "pyvenv.cfg") : "";
  for (const auto line : split_lines(settings)) {
    const auto equals = line.find('=');
    if (equals != std::string_view::npos && lower(trim(line.substr(0, equals))) == key)
      return std::string(trim(line.substr(equals + 1)));
  }
  return {};
}

/// Empty if there is none. conda links `python3.1` to `python3.12`, so only a folder of that name itself tells the
/// version.
std::filesystem::path site_of(const std::filesystem::path& prefix) {
  std::error_code failure;
  const auto program = std::filesystem::canonical(prefix / "bin/python3", failure).filename();
  std::filesystem::path found;
  for (std::filesystem::directory_iterator at(prefix / "lib", failure), end; !failure && at != end;
       at.increment(failure)) {
    const auto name = at->path().filename();
    if (!name.string().starts_with("python3.") || at->is_symlink() || !is_present(at->path() / "site-packages"))
      continue;
    if (found.empty() || name == program) found = at->path() / "site-packages";
  }
  return found;
}

/// The folders of the Python that a virtual environment was made from, if it sees their packages.
std::vector<std::filesystem::path> system_sites(const std::filesystem::path& prefix, const std::string& python) {
  if (lower(venv_setting(prefix, "include-system-site-packages")) != "true") return {};
  const auto home = std::filesystem::path(venv_setting(prefix, "home")).parent_path();
  const std::string folder = "lib/python" + python;
  std::vector sites = {home / "local" / folder / "dist-packages", home / folder / "site-packages",
                       home / "lib/python3/dist-packages"};
  std::erase_if(sites, std::not_fn(is_present));
  return sites;
}

System host_system(const Config& config, const Package& host, const std::filesystem::path& program) {
  utsname names{};
  uname(&names);
  System system{.machine = names.machine, .complete = true, .catalogue = known_libraries(config), .gpus = config.gpus};
  if (const auto facts = is_present(program) ? host.read_elf({program}).front().facts : nullptr) {
    system.interpreter = program;
    // A DT_RPATH of the interpreter, as conda's has, holds for everything that it loads.
    const std::string origin = std::filesystem::canonical(program).parent_path();
    const auto rpath = facts->runpath ? "" : facts->rpath.value_or("");
    system.library_path = absolute_folders(replace_all(replace_all(rpath, "${ORIGIN}", origin), "$ORIGIN", origin));
    system.inherited_folders = system.library_path;
  }
  system.glibc = gnu_get_libc_version();
  system.tunables = environment_variable("GLIBC_TUNABLES");
  const std::string variable = environment_variable("LD_LIBRARY_PATH");
  for (const auto folder : split(variable, ':')) {
    if (!folder.empty()) system.library_path.push_back(std::filesystem::absolute(folder).lexically_normal());
  }
  system.default_folders = default_library_folders(system.machine);
  const std::string cache = is_present("/etc/ld.so.cache") ? list_loader_cache(read_file("/etc/ld.so.cache")) : "";
  for (const auto line : split_lines(cache)) {
    const auto words = split(line, ' ');
    if (words.size() == 3 && words[0] == system.machine) system.cache.emplace(words[1], words[2]);
  }
  return system;
}

}  // namespace

bool is_prefix(const std::filesystem::path& folder) {
  return (is_present(folder / "pyvenv.cfg") || is_present(folder / "conda-meta")) && !site_of(folder).empty();
}

std::filesystem::path active_prefix() {
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto folder = environment_variable(name); !folder.empty()) return folder;
  }
  throw Error("no environment is active: neither VIRTUAL_ENV nor CONDA_PREFIX is set; name a prefix after --env",
              Error::Kind::usage);
}

Environment environment_of_prefix(const Config& config, const std::filesystem::path& folder) {
  if (!is_present(folder)) throw Error("there is no folder " + code(folder.string()), Error::Kind::usage);
  const auto prefix = std::filesystem::canonical(folder);
  const auto site = site_of(prefix);
  if (site.empty()) throw Error(code(prefix.string()) + " has no lib/python3.N/site-packages", Error::Kind::usage);
  const Package host = connect_to_disk({.root = "/"}, {});

  Environment environment{.system = std::make_shared<System>(host_system(config, host, prefix / "bin/python3")),
                          .prefix = prefix,
                          .site_folder = site};
  const std::string python = site.parent_path().filename().string().substr(std::string_view("python").size());
  environment.interpreter = {python.substr(0, python.find('t')), environment.system->machine, gnu_get_libc_version()};
  environment.target.recipe.prefix = environment.prefix;
  for (const std::string& name : config.run_time_variables())
    environment.target.recipe.variables[name] = environment_variable(name);

  const auto add = [&](const Package& package, bool inherited) {
    auto installed =
        installed_package(std::make_shared<Package>(package), Installed::Origin::given, environment.interpreter);
    installed.inherited = inherited;
    installed.step = package.name.empty() ? 0 : 1;
    environment.distributions.emplace(package.name, std::move(installed));
  };
  for (const Package& package : packages_of_site(site)) add(package, false);
  for (const auto& other : system_sites(prefix, python)) {
    for (const Package& package : packages_of_site(other)) add(package, true);
  }
  // Every other file of this machine is reached through this one.
  add(host, true);
  return environment;
}

}  // namespace abibot
