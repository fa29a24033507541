#include "bot/builds/locks.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/base/text/text.hpp"
#include "bot/builds/mismatch.hpp"
#include "bot/recipe/recipe.hpp"
#include "bot/version/marker.hpp"

namespace abibot {
namespace {

/// The path of the lock file that covers each project, by the project's folder.
std::map<std::string, std::string, std::less<>> covering_locks(const PinFiles& files) {
  std::map<std::string, std::string, std::less<>> locks;
  for (const auto& [path, file] : files) {
    if (!file.lock || file.lock->check_command.empty()) continue;
    // A project's own lock file comes before that of a workspace which holds or uses it.
    locks[std::string(folder_of(path))] = path;
    for (const LockedPackage& package : file.lock->packages) {
      const auto folder = package.pin.path.empty() ? std::nullopt : resolve_path(folder_of(path), package.pin.path);
      if (folder) locks.try_emplace(*folder, path);
    }
  }
  return locks;
}

void check_project(ParsedFiles& files, const std::string& path, const std::string& lock_path,
                   std::vector<Finding>& findings) {
  const PythonLock& lock = *files.named().at(lock_path).lock;
  std::map<std::string, std::vector<Pin>> entries;
  for (const LockedPackage& package : lock.packages) entries[package.pin.name].push_back(package.pin);
  FileInstall all{.project = path, .declared_only = true};
  for (const Section& extra : files.named().at(path).sections) all.extras.push_back(extra.name);
  const std::string folder(folder_of(lock_path));
  const std::string place = folder.empty() ? "" : " --project " + shell_quote(folder);
  std::set<std::string> reported;
  for (const Pin& requirement : with_overrides_applied(recipe_of(all, files).target.pins)) {
    const std::vector<Pin>& locked = entries[requirement.name];
    if (requirement.kind != PinKind::wheel || !marker_holds(requirement.marker, {})) continue;
    // Of a project that is only used by the locked one, no more is locked than what is asked of it.
    if (locked.empty() &&
        (requirement.role == PinRole::constraint || folder != folder_of(path) || !requirement.url.empty()))
      continue;
    if (std::ranges::any_of(locked, [&](const Pin& entry) { return entry_meets(entry, requirement); })) continue;
    if (reported.insert(requirement.name).second) {
      findings.push_back(stale_lock(requirement, lock_path, locked, lock.check_command, lock.update_command + place));
    }
  }
}

}  // namespace

std::vector<Finding> check_python_locks(ParsedFiles& files) {
  const auto locks = covering_locks(files.named());
  std::vector<Finding> findings;
  for (const auto& [path, file] : files.named()) {
    const auto lock = file.project ? locks.find(folder_of(path)) : locks.end();
    if (lock != locks.end() && files.named().at(lock->second).problems.empty())
      check_project(files, path, lock->second, findings);
  }
  return findings;
}

}  // namespace abibot
