#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/forge.hpp"
#include "bot/forge/payload.hpp"

namespace abibot {
namespace {

using nlohmann::json;

constexpr std::size_t kAnnotationsPerRequest = 50;
constexpr std::size_t kCheckTitleLimit = 255;
constexpr std::size_t kCheckTextLimit = 65535;

constexpr const char* kThreadsQuery = R"(
  query($owner: String!, $name: String!, $number: Int!, $after: String) {
    repository(owner: $owner, name: $name) { pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } } } } } })";
constexpr const char* kResolveMutation =
    "mutation($thread: ID!) { resolveReviewThread(input: {threadId: $thread}) { thread { id } } }";

class GitHub : public Forge {
 public:
  using Forge::Forge;

  std::string files_url(const std::string& commit) const override { return web_url() + "/blob/" + commit + "/"; }

  std::vector<Comment> comments(std::int64_t number) override { return comments_in("issues", number); }
  std::vector<Comment> line_comments(std::int64_t number) override { return comments_in("pulls", number); }

  void edit_line_comment(std::int64_t id, const std::string& body) override {
    api().send("PATCH", path(fmt::format("/pulls/comments/{}", id)), {{"body", fit(body)}});
  }

  // The REST API knows nothing of threads.
  void resolve_threads(std::int64_t number, const std::vector<std::int64_t>& comments) override {
    json variables = {
        {"owner", folder_of(repository().name)}, {"name", base_name(repository().name)}, {"number", number}};
    for (std::size_t page = 0; page < kPageLimit; ++page) {
      const json answer = api().graphql(kThreadsQuery, variables);
      const json& threads = field(answer, "repository.pullRequest.reviewThreads");
      for (const json& thread : field(threads, "nodes")) {
        for (const json& first : field(thread, "comments.nodes")) {
          const auto id = static_cast<std::int64_t>(parse_unsigned(text_field(first, "fullDatabaseId")).value_or(0));
          if (flag_field(thread, "isResolved") || !has(comments, id)) continue;
          api().graphql(kResolveMutation, {{"thread", text_field(thread, "id")}});
        }
      }
      if (!flag_field(threads, "pageInfo.hasNextPage")) return;
      variables["after"] = text_field(threads, "pageInfo.endCursor");
    }
  }

  std::string push_commit(const NewCommit& commit) override {
    const auto create = [&](const std::string& kind, const json& object) {
      return checked_commit(text_field(api().send("POST", path("/git/" + kind), object), "sha"));
    };
    json entries = json::array();
    for (const NewCommit::File& file : commit.files) {
      entries.push_back({{"path", file.path},
                         {"mode", file.executable ? "100755" : "100644"},
                         {"type", "blob"},
                         {"sha", create("blobs", {{"content", to_base64(file.bytes)}, {"encoding", "base64"}})}});
    }
    const std::string tree = create("trees", {{"base_tree", commit.parent_tree}, {"tree", entries}});
    std::string id = create(
        "commits", {{"message", fit(commit.message)}, {"tree", tree}, {"parents", json::array({commit.parent})}});
    api().send("PATCH", path("/git/refs/" + percent_encode("heads/" + commit.branch, "/")),
               {{"sha", id}, {"force", false}});
    return id;
  }

  // Only Apps may write check runs, and the token of Actions is an App's.
  bool publish_check(const Check& check) override {
    if (optional_call([&] { publish_check_run(check); })) return true;
    publish_status(check);
    return false;
  }

 protected:
  std::string pull_url(std::int64_t number) const override { return fmt::format("{}/pull/{}", web_url(), number); }
  const char* line_field() const override { return "line"; }

  std::string pulls_query(const std::string& base_branch) const override {
    return "per_page=100&base=" + percent_encode(base_branch);
  }

  // The only token that GitHub does not name, and that abibot can recognise on a later run, is that of Actions.
  std::string own_issues_query() override {
    const std::string login = own_login();
    return "sort=updated&per_page=100&creator=" + percent_encode(login.empty() ? kActionsLogin : login);
  }

 private:
  std::vector<Comment> comments_in(std::string_view kind, std::int64_t number) {
    std::vector<Comment> found;
    api().each(path(fmt::format("/{}/{}/comments?per_page=100", kind, number)), [&](const json& comment) {
      found.push_back(read_comment(comment));
      return true;
    });
    return found;
  }

  /// The run that an earlier call left in progress, in this process or another; 0 if there is none.
  std::int64_t unfinished_run(const Check& check) {
    std::int64_t id = 0;
    const auto visit = [&](const json& run) {
      if (text_field(run, "status") != "completed" && text_field(run, "external_id") == std::to_string(check.pull)) {
        id = number_field(run, "id");
      }
      return id == 0;
    };
    const std::string list = path(fmt::format("/commits/{}/check-runs?check_name={}", check.commit, kCheckName));
    optional_call([&] { api().each(list, visit, "check_runs"); });
    return id;
  }

  json check_output(const Check& check, std::size_t first_annotation) const {
    constexpr std::array<const char*, 3> kLevels = {"notice", "warning", "failure"};
    const auto within = [&](const std::string& text, std::size_t limit) { return shorten(fit(text), limit); };
    json annotations = json::array();
    const std::size_t end = std::min(check.annotations.size(), first_annotation + kAnnotationsPerRequest);
    for (std::size_t index = first_annotation; index < end; ++index) {
      const auto& [location, severity, title, message] = check.annotations[index];
      annotations.push_back({{"path", location.file},
                             {"start_line", std::max(location.line, 1)},
                             {"end_line", std::max(location.line, 1)},
                             {"annotation_level", kLevels.at(static_cast<std::size_t>(severity))},
                             {"title", within(title, kCheckTitleLimit)},
                             {"message", within(message, kCheckTextLimit)}});
    }
    return {{"title", within(check.title, kCheckTitleLimit)},
            {"summary", within(check.summary, kCheckTextLimit)},
            {"annotations", annotations}};
  }

  // Updates add to a run's annotations, so a finished run is never updated: a new one of the same name replaces it.
  void publish_check_run(const Check& check) {
    constexpr std::array<const char*, 4> kConclusions = {"", "success", "neutral", "failure"};
    json run = {{"name", kCheckName},
                {"external_id", std::to_string(check.pull)},
                {"status", check.state == Check::State::running ? "in_progress" : "completed"},
                {"output", check_output(check, 0)}};
    if (check.state != Check::State::running)
      run["conclusion"] = kConclusions.at(static_cast<std::size_t>(check.state));

    if (check.comment != 0) run["details_url"] = comment_url(check);

    std::int64_t id = unfinished_run(check);
    const auto update = [&](const json& fields) {
      api().send("PATCH", path(fmt::format("/check-runs/{}", id)), fields);
    };
    if (id == 0 || !optional_call([&] { update(run); })) {
      run["head_sha"] = check.commit;
      id = number_field(api().send("POST", path("/check-runs"), run), "id");
    }
    for (std::size_t next = kAnnotationsPerRequest; next < check.annotations.size(); next += kAnnotationsPerRequest) {
      update({{"output", check_output(check, next)}});
    }
  }
};

}  // namespace

std::unique_ptr<Forge> open_github(const ForgeAccount& account, const Repository& repository,
                                   const std::stop_token& stop) {
  return std::make_unique<GitHub>(account, repository, stop);
}

}  // namespace abibot
