#include "bot/sources/git_fetch.hpp"

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"

namespace abibot {
namespace {

/// A fetch that was killed leaves lock files, on which libgit2 would refuse forever, and a half-written pack.
void clear_leftovers(const std::filesystem::path& mirror) {
  std::vector<std::filesystem::path> leftovers;
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator at(mirror, failure), end; !failure && at != end;
       at.increment(failure)) {
    if (at->path().extension() == ".lock" || at->path().filename().string().starts_with("pack_git2_")) {
      leftovers.push_back(at->path());
    }
  }
  for (const auto& path : leftovers) std::filesystem::remove(path, failure);
}

}  // namespace

GitRepository fetch_git(const Http& http, const std::filesystem::path& mirror, const std::string& url,
                        const std::vector<std::string>& refspecs) {
  http.require_allowed(url);
  GitFetch fetch{std::filesystem::absolute(mirror), url, refspecs, http.policy().hosts};
  if (const Login* login = http.login_for(url)) {
    // Git servers take a token as the password of any user.
    fetch.logins = {{login->host, login->username.empty() ? "x-access-token" : login->username, login->secret}};
  }
  const Task task{.name = "fetch",
                  .request = encode(fetch),
                  .program = "abibot-fetch",
                  .limits = {.time = std::chrono::minutes(30), .memory_mb = 4096, .network = true},
                  .stop = http.policy().stop};

  const FileLock lock(mirror.string() + ".lock");
  clear_leftovers(mirror);
  run_task(task);
  return GitRepository(mirror);
}

}  // namespace abibot
