#include "bot/sources/git_fetch.hpp"

#include <fmt/format.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr std::string_view kAdvertisement = "/info/refs?service=git-upload-pack";
constexpr std::uint64_t kPackLimit = std::uint64_t{16} << 30;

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

/// Git's smart HTTP protocol with one repository.
class GitServer {
 public:
  GitServer(const Http& http, const std::string& url) : http_(http), url_(without_final_slash(url)) {}

  /// Asks for a pack, or with an empty body for the list of refs.
  void exchange(std::string_view body, const Sink& sink) {
    Descriptor spool = open_spool();
    const auto keep = [&](std::string_view piece) {
      if (size_of(spool.get()) + piece.size() > kPackLimit) {
        throw Error(fmt::format("{} is larger than the limit of {} GB", display_url(url_), kPackLimit >> 30),
                    Error::Kind::limit);
      }
      write_all(spool.get(), piece);
    };
    const auto answer = http_.stream(request_for(body), {.sink = keep, .restart = [&] { spool = open_spool(); }});
    if (!answer.ok() && answer.error().kind() != Error::Kind::absent) throw answer.error();
    if (!answer.ok() || !answer.header("content-type").starts_with("application/x-git-upload-pack")) {
      throw Error(fmt::format("{} is not a git repository, or not a public one (HTTP {}); {}", display_url(url_),
                              answer.status, how_to_log_in(url_)),
                  Error::Kind::refused);
    }
    if (answer.url.ends_with(kAdvertisement)) {
      url_ = answer.url.substr(0, answer.url.size() - kAdvertisement.size());
      http_.vouch_for(url_);
    }
    drain(range_reader(spool.get())({}), sink);
  }

 private:
  HttpRequest request_for(std::string_view body) const {
    HttpRequest request{.url = url_ + std::string(kAdvertisement), .headers = {kGitUserAgent}};
    if (const Login* login = http_.login_for(url_)) {
      // Git servers take a token as the password of any user.
      const auto user = login->username.empty() ? "x-access-token" : login->username;
      request.authorization = Login{.username = user, .secret = login->secret}.authorization();
    }
    if (body.empty()) return request;
    request.url = url_ + "/git-upload-pack";
    request.method = "POST";
    request.headers.emplace_back("Content-Type: application/x-git-upload-pack-request");
    request.headers.emplace_back("Accept: application/x-git-upload-pack-result");
    request.body = body;
    // The server is silent while it packs.
    request.timeout = std::chrono::minutes(5);
    request.idempotent = true;
    return request;
  }

  const Http& http_;
  std::string url_;
};

/// Says how the mirror is damaged; empty if the fetch is done.
std::string fetch_into(const Http& http, const std::filesystem::path& mirror, const std::string& url,
                       const std::vector<std::string>& refspecs) {
  try {
    GitRepository::open_mirror(mirror);
  } catch (const Error& error) {
    return error.what();
  }
  const std::string folder = std::filesystem::canonical(mirror);
  GitServer server(http, url);
  return run_task({.name = "fetch",
                   .request = encode(GitFetch{folder, display_url(url), refspecs}),
                   .program = "abibot-fetch",
                   .limits = {.time = std::chrono::minutes(30), .memory_mb = 4096},
                   .access = {.writable = folder},
                   .reply = [&](std::string_view body, const Sink& sink) { server.exchange(body, sink); },
                   .stop = http.policy().stop});
}

}  // namespace

GitRepository fetch_git(const Http& http, const std::filesystem::path& mirror, const std::string& url,
                        const std::vector<std::string>& refspecs) {
  http.require_allowed(url);
  const FileLock lock(mirror.string() + ".lock");
  clear_leftovers(mirror);
  if (fetch_into(http, mirror, url, refspecs).empty()) return GitRepository(mirror);

  std::error_code reported_by_the_fetch_that_follows;
  std::filesystem::remove_all(mirror, reported_by_the_fetch_that_follows);
  const auto damage = fetch_into(http, mirror, url, refspecs);
  if (!damage.empty())
    throw Error(fmt::format("cannot fetch {}: {}", display_url(url), damage), Error::Kind::unavailable);
  return GitRepository(mirror);
}

}  // namespace abibot
