#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analyzers/base/text/text.hpp"
#include "bot/forge/forge.hpp"
#include "bot/forge/payload.hpp"

namespace abibot {
namespace {

using nlohmann::json;

constexpr std::size_t kAnnotationsPerRequest = 50;
constexpr std::size_t kCheckTitleLimit = 255;
constexpr std::size_t kCheckTextLimit = 65535;

class GitHub : public Forge {
 public:
  using Forge::Forge;

  std::string files_url(const std::string& commit) const override { return web_url() + "/blob/" + commit + "/"; }

  std::vector<Comment> comments(std::int64_t number) override { return comments_in("issues", number); }
  std::vector<Comment> line_comments(std::int64_t number) override { return comments_in("pulls", number); }

  void create_line_comment(std::int64_t number, const std::string& commit, const LineComment& comment) override {
    api().send("POST", path(fmt::format("/pulls/{}/comments", number)),
               {{"body", fit(comment.body)},
                {"commit_id", commit},
                {"path", comment.location.file},
                {"line", comment.location.line},
                {"side", "RIGHT"}});
  }

  // Only Apps may write check runs, and the token of Actions is an App's.
  bool publish_check(const Check& check) override {
    if (optional_call([&] { publish_check_run(check); })) return true;
    publish_status(check);
    return false;
  }

  std::vector<Issue> issues(const std::string& author) override {
    std::vector<Issue> found;
    const std::string filter = author.empty() ? "" : "&creator=" + percent_encode(author);
    api().each(path("/issues?state=all&sort=created&direction=asc&per_page=100" + filter), [&](const json& issue) {
      if (field(issue, "pull_request").is_null()) found.push_back(read_issue(issue));
      return true;
    });
    return found;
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
