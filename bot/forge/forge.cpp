#include "bot/forge/forge.hpp"

#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/app.hpp"
#include "bot/forge/payload.hpp"
#include "bot/forge/session.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

using nlohmann::json;

constexpr std::size_t kStatusDescriptionLimit = 140;

}  // namespace

Forge::Forge(const ForgeAccount& account, const Repository& repository, const std::stop_token& stop)
    : account_(account),
      repository_(repository),
      api_(account.session(), repository_caller(account.session(), repository, stop), stop) {}

std::optional<bool> Forge::refresh_repository() {
  const json answer = api_.get(path(""));
  repository_.clone_url = text_field(answer, "clone_url");
  repository_.default_branch = text_field(answer, "default_branch");
  if (!field(answer, "permissions.push").is_boolean()) return std::nullopt;
  return flag_field(answer, "permissions.push");
}

std::optional<std::string> Forge::read_file(const std::string& file) {
  try {
    const json answer = api_.get(path("/contents/" + file));
    if (text_field(answer, "encoding") != "base64")
      throw Error(file + " is not a file, or too long for the forge's API");
    return from_base64(replace_all(text_field(answer, "content"), "\n", ""));
  } catch (const ForgeError& error) {
    if (error.kind() == Error::Kind::absent) return std::nullopt;
    throw;
  }
}

std::string Forge::web_url() const {
  return account_.session().web_url + "/" + repository_.name;
}

std::string Forge::clone_url() const {
  const std::string& stated = repository_.clone_url;
  if (stated.starts_with("http://") || stated.starts_with("https://")) {
    const Url url = parse_url(stated);
    const Url own = parse_url(web_url());
    if (url.scheme == own.scheme && url.host == own.host) return display_url(stated);
  }
  return web_url() + ".git";
}

Login Forge::git_login() {
  const Url url = parse_url(clone_url());
  return {.host = url.host + ":" + url.port, .username = "x-access-token", .secret = api_.token()};
}

Login Forge::api_login() {
  const Url url = parse_url(account_.options().api_url);
  return {.host = url.host + ":" + url.port, .secret = api_.token()};
}

std::string Forge::own_login() {
  ForgeSession& session = account_.session();
  if (auto known = session.standing.read().login) return *known;
  std::string login = session.options.credentials.login;
  if (session.options.credentials.is_app()) {
    optional_call([&] { login = text_field(Api(session, app_caller(session), api_.stop()).get("/app"), "slug"); });
    if (!login.empty()) login += "[bot]";
  } else {
    optional_call([&] { login = token_user(session, api_.stop()); });
  }
  session.standing.update([&](ForgeStanding& standing) { standing.login = login; });
  return login;
}

std::optional<bool> Forge::can_write(const std::string& user) {
  if (lower(user) == lower(folder_of(repository_.name))) return true;
  std::string level;
  optional_call([&] {
    level = text_field(api_.get(path("/collaborators/" + percent_encode(user) + "/permission")), "permission");
  });
  if (level.empty()) return std::nullopt;
  return level == "write" || level == "maintain" || level == "admin" || level == "owner";
}

PullRequest Forge::pull_request(std::int64_t number) {
  PullRequest pull = read_pull_request(api_.get(path(fmt::format("/pulls/{}", number))));
  if (pull.head.empty()) throw Error(fmt::format("the forge names no head commit for pull request {}", number));
  pull.number = number;
  return pull;
}

std::vector<PullRequest> Forge::open_pull_requests(const std::string& base_branch) {
  std::vector<PullRequest> pulls;
  api_.each(path("/pulls?state=open&" + pulls_query(base_branch)), [&](const json& listed) {
    // An older Gitea ignores the filter.
    if (text_field(listed, "base.ref") == base_branch) pulls.push_back(read_pull_request(listed));
    return true;
  });
  return pulls;
}

Branch Forge::branch(const std::string& name) {
  const json answer = api_.get(path("/branches/" + percent_encode(name, "/")));
  const char* id = account_.options().kind == ForgeKind::github ? "commit.sha" : "commit.id";
  return {checked_commit(text_field(answer, id)), flag_field(answer, "protected")};
}

std::string Forge::commit_message(const std::string& commit) {
  return text_field(api_.get(path("/git/commits/" + commit)),
                    account_.options().kind == ForgeKind::github ? "message" : "commit.message");
}

std::string Forge::fit(const std::string& body) const {
  return shorten(account_.conceal(body), kBodyLimit);
}

Comment Forge::create_comment(std::int64_t number, const std::string& body) {
  Comment comment =
      read_comment(api_.send("POST", path(fmt::format("/issues/{}/comments", number)), {{"body", fit(body)}}));
  account_.session().standing.update([&](ForgeStanding& standing) {
    if (standing.login && standing.login->empty()) standing.login = comment.author;
  });
  return comment;
}

void Forge::edit_comment(std::int64_t id, const std::string& body) {
  api_.send("PATCH", path(fmt::format("/issues/comments/{}", id)), {{"body", fit(body)}});
}

void Forge::delete_comment(std::int64_t id) {
  api_.send("DELETE", path(fmt::format("/issues/comments/{}", id)), nullptr);
}

void Forge::react(std::int64_t comment, Reaction reaction) {
  constexpr std::array<const char*, 3> kNames = {"eyes", "+1", "confused"};
  api_.send("POST", path(fmt::format("/issues/comments/{}/reactions", comment)),
            {{"content", kNames.at(static_cast<std::size_t>(reaction))}});
}

void Forge::create_line_comments(std::int64_t number, const std::string& commit, const std::string& summary,
                                 const std::vector<LineComment>& comments) {
  json review = {{"event", "COMMENT"}, {"commit_id", commit}, {"body", fit(summary)}};
  for (const auto& [location, body] : comments) {
    review["comments"].push_back({{"body", fit(body)}, {"path", location.file}, {line_field(), location.line}});
  }
  api_.send("POST", path(fmt::format("/pulls/{}/reviews", number)), review);
}

std::string Forge::comment_url(const Check& check) const {
  return check.comment == 0 ? "" : fmt::format("{}#issuecomment-{}", pull_url(check.pull), check.comment);
}

// A status has no neutral state: GitHub has none, and Gitea's `warning` blocks a merge in most of its releases.
void Forge::publish_status(const Check& check) {
  const char* state = check.state == Check::State::running  ? "pending"
                      : check.state == Check::State::failed ? "failure"
                                                            : "success";
  const std::string title =
      (check.state == Check::State::neutral && check.incomplete ? "Not checked. " : "") + check.title;
  json status = {{"state", state},
                 {"context", kCheckName},
                 {"description", shorten(account_.conceal(title), kStatusDescriptionLimit)}};
  if (check.comment != 0) status["target_url"] = comment_url(check);
  api_.send("POST", path("/statuses/" + check.commit), status);
}

void Forge::each_own_issue(bool open, std::size_t most, const std::function<bool(const Issue&)>& visit) {
  std::size_t seen = 0;
  api_.each(path(fmt::format("/issues?state={}&{}", open ? "open" : "closed", own_issues_query())),
            [&](const json& issue) {
              // GitHub lists pull requests among the issues.
              return (!field(issue, "pull_request").is_null() || visit(read_issue(issue))) && ++seen < most;
            });
}

Issue Forge::create_issue(const std::string& title, const std::string& body) {
  return read_issue(api_.send("POST", path("/issues"), {{"title", title}, {"body", fit(body)}}));
}

void Forge::edit_issue(const Issue& issue) {
  api_.send("PATCH", path(fmt::format("/issues/{}", issue.number)),
            {{"body", fit(issue.body)}, {"state", issue.open ? "open" : "closed"}});
}

}  // namespace abibot
