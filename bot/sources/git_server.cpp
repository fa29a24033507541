#include "bot/sources/git_server.hpp"

#include <fmt/format.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/system/files.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr std::uint64_t kPackLimit = std::uint64_t{16} << 30;

}  // namespace

GitServer::GitServer(Http http, const std::string& url)
    : http_(std::move(http)), name_(display_url(url)), url_(without_final_slash(url)) {}

void GitServer::require_allowed() const {
  const std::lock_guard lock(mutex_);
  http_.require_allowed(url_);
}

std::vector<GitRef> GitServer::refs(const std::vector<std::string>& prefixes) {
  require_allowed();
  auto listing = decode<GitListing>(run({.name = "git_refs", .request = encode(prefixes)}));
  const std::lock_guard lock(mutex_);
  capabilities_ = listing.capabilities;
  return std::move(listing.refs);
}

std::string GitServer::fetch_pack(const std::string& mirror, PackRequest request) {
  const auto known = [&] {
    const std::lock_guard lock(mutex_);
    return capabilities_;
  };
  if (!known()) refs({});
  request.capabilities = known().value_or(GitCapabilities{});
  return run({.name = "git_pack",
              .request = encode(PackTask{mirror, std::move(request)}),
              .limits = {.time = std::chrono::minutes(30), .memory_mb = 4096},
              .access = {.writable = mirror}});
}

std::string GitServer::run(Task task) {
  // The errors of HTTP name the address themselves, and the child's do not.
  bool exchanging = false;
  task.program = "abibot-fetch";
  task.stop = http_.policy().stop;
  task.reply = [&](std::string_view body, const Sink& sink) {
    exchanging = true;
    exchange(body, sink);
    exchanging = false;
  };
  try {
    return run_task(task);
  } catch (const Error& error) {
    if (exchanging) throw;
    throw Error(fmt::format("cannot fetch {}: {}", name_, error.what()), error.kind());
  }
}

void GitServer::exchange(std::string_view body, const Sink& sink) {
  // A response that breaks off is asked for again, so the child gets it only once it is whole.
  Descriptor spool = open_spool();
  const auto keep = [&](std::string_view piece) {
    if (size_of(spool.get()) + piece.size() > kPackLimit) {
      throw Error(fmt::format("{} is larger than the limit of {} GB", name_, kPackLimit >> 30), Error::Kind::limit);
    }
    write_all(spool.get(), piece);
  };
  const HttpRequest request = request_for(body);
  const auto answer = http_.stream(request, {.sink = keep, .restart = [&] { spool = open_spool(); }});
  if (!answer.ok() && answer.error().kind() != Error::Kind::absent) throw answer.error();
  if (!answer.ok() || !answer.header("content-type").starts_with("application/x-git-upload-pack")) {
    throw Error(fmt::format("{} is not a git repository, or not a public one (HTTP {}); {}", name_, answer.status,
                            how_to_log_in(request.url)),
                Error::Kind::refused);
  }
  if (answer.url.ends_with(kGitAdvertisement)) {
    const std::lock_guard lock(mutex_);
    url_ = answer.url.substr(0, answer.url.size() - kGitAdvertisement.size());
    http_.vouch_for(url_);
  }
  drain(range_reader(spool.get())({}), sink);
}

HttpRequest GitServer::request_for(std::string_view body) const {
  const std::lock_guard lock(mutex_);
  // A server that does not know version 2 answers in version 0.
  HttpRequest request{.url = url_ + std::string(kGitAdvertisement),
                      .headers = {kGitUserAgent, "Git-Protocol: version=2"}};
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

}  // namespace abibot
