#include "bot/forge/event.hpp"

#include <string>
#include <vector>

#include "analyzers/base/text/text.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

std::string head_commit() {
  return std::string(40, 'a');
}

std::string payload_of(const std::string& action, const std::string& fields) {
  return R"({"action": ")" + action + R"(", "installation": {"id": 9},
             "repository": {"full_name": "acme/product", "default_branch": "main"}, )" +
         replace_all(fields, "HEAD", head_commit()) + "}";
}

std::string pull_payload(const std::string& action, const std::string& more = {}) {
  return payload_of(action, more + R"("pull_request": {"number": 7, "user": {"login": "author"},
                                      "head": {"sha": "HEAD", "ref": "bump"}, "base": {"ref": "main"}})");
}

std::string comment_payload(const std::string& user, const std::string& body, const std::string& pull = "{}") {
  return payload_of("created", R"("issue": {"number": 7, "user": {"login": "author"}, "pull_request": )" + pull +
                                   R"(}, "comment": {"id": 3, "created_at": "2026-01-01T02:00:00.5+02:00", "user": )" +
                                   user + R"(, "body": ")" + body + R"("})");
}

TEST(Event, ReadsAPullRequest) {
  const Event expected{
      .repository = {.name = "acme/product", .installation = 9, .default_branch = "main"},
      .pull = {.number = 7, .author = "author", .head = head_commit(), .head_branch = "bump", .base_branch = "main"}};
  EXPECT_EQ(parse_delivery("pull_request", pull_payload("opened")), expected);
}

TEST(Event, OnlyANewHeadOrBaseCallsForAReview) {
  for (const char* action : {"opened", "reopened", "synchronize", "synchronized", "ready_for_review"}) {
    EXPECT_TRUE(parse_delivery("pull_request", pull_payload(action))) << action;
  }
  for (const char* action : {"closed", "labeled", "edited", "assigned", ""}) {
    EXPECT_FALSE(parse_delivery("pull_request", pull_payload(action))) << action;
    EXPECT_TRUE(parse_workflow_event("pull_request_target", pull_payload(action), "acme/product")) << action;
  }
  EXPECT_TRUE(parse_delivery("pull_request", pull_payload("edited", R"("changes": {"base": {}},)")));
  EXPECT_TRUE(parse_delivery("pull_request", pull_payload("edited", R"("changes": {"ref": {}},)")));
  EXPECT_FALSE(parse_delivery("star", "not even JSON"));
}

TEST(Event, ACommandComesFromAPersonOnAPullRequest) {
  const std::string person = R"({"login": "maintainer", "id": 5})";
  const auto event = parse_delivery("issue_comment", comment_payload(person, "/ABIbot help"));
  ASSERT_TRUE(event);
  EXPECT_EQ(event->comment, (Comment{3, "maintainer", "/ABIbot help", 1767225600}));
  EXPECT_EQ(event->pull.author, "author");

  for (const std::string& payload : {comment_payload(person, "thanks"), comment_payload(person, "/abibot help", "null"),
                                     comment_payload(person, R"(<!-- abibot:reply -->\n/abibot help)"),
                                     comment_payload(R"({"login": "x", "type": "Bot"})", "/abibot help"),
                                     comment_payload(R"({"login": "x[bot]"})", "/abibot help"),
                                     comment_payload(R"({"login": "gitea-actions", "id": -2})", "/abibot help")}) {
    EXPECT_FALSE(parse_delivery("issue_comment", payload)) << payload;
  }
}

TEST(Event, OnAnIssueOnlyTheReportOfStalePinsTakesCommands) {
  const auto event = parse_delivery("issue_comment", comment_payload(R"({"login": "author"})", "/abibot recheck",
                                                                     R"(null, "body": "<!-- abibot:stale -->")"));
  EXPECT_EQ(event.value_or(Event{}).kind, Event::Kind::stale_command);
  EXPECT_EQ(event.value_or(Event{}).pull, PullRequest{.number = 7});
}

TEST(Event, APushToABranchIsKeptWithTheCommitBeforeIt) {
  const auto push = [](const std::string& fields) {
    return parse_delivery("push", payload_of("", replace_all(fields, "ZEROS", std::string(40, '0'))));
  };
  const Event event = push(R"("ref": "refs/heads/release/1", "before": "HEAD")").value_or(Event{});
  EXPECT_EQ(event.pull, (PullRequest{.base = head_commit(), .base_branch = "release/1"}));
  EXPECT_EQ(read_event(store_event(event)), event);
  EXPECT_FALSE(supersedes(event, event));
  EXPECT_EQ(push(R"("ref": "refs/heads/new", "before": "ZEROS")").value_or(event).pull.base, "");
  EXPECT_FALSE(push(R"("ref": "refs/heads/gone", "after": "ZEROS")"));
  EXPECT_FALSE(push(R"("ref": "refs/tags/v1")"));
}

TEST(Event, AMalformedPayloadNamesItsFault) {
  const std::string good = pull_payload("opened");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "it is not a JSON object"},
      {"[]", "it is not a JSON object"},
      {std::string(200000, '['), "it is not a JSON object"},
      {replace_all(good, "\"number\": 7", "\"number\": \"7\""), "it names no pull request"},
      {replace_all(good, "full_name", "name"), "it names no repository"},
      {replace_all(good, "acme/product", "acme/.."), "`acme/..` is not a repository's OWNER/NAME"},
      {replace_all(good, "acme/product", "a/b?c"), "`a/b?c` is not a repository's OWNER/NAME"},
      {replace_all(good, head_commit(), "main"), "`main` is not a commit id"},
  };
  for (const auto& one : cases) {
    EXPECT_EQ(error_of([&] { parse_delivery("pull_request", one.first); }),
              "malformed pull_request payload: " + one.second);
  }
}

TEST(Event, SurvivesTheJobStore) {
  const Event event{Event::Kind::command,
                    {"acme/product", 9, "https://forge.example/acme/product.git", "main"},
                    {7, "author", head_commit(), std::string(64, 'b'), "bump", "main", false},
                    {3, "maintainer", "/abibot waive 4f1c9a20 \"größer\"\n", 1767225600}};
  const std::string stored = store_event(event);
  EXPECT_EQ(read_event(stored), event);
  EXPECT_EQ(error_of([&] { read_event(replace_all(stored, "\"version\":1", "\"version\":2")); }),
            "the stored event has version 2, and this abibot reads up to 1");
  EXPECT_EQ(error_of([&] { read_event(stored.substr(0, 50)); }), "the stored event is damaged");
}

TEST(Event, AReviewSupersedesOnlyAReviewOfItsPullRequest) {
  const Event review{.repository = {.name = "acme/product"}, .pull = {.number = 7}};
  Event other = review;
  other.pull.number = 8;
  Event command = review;
  command.kind = Event::Kind::command;
  EXPECT_TRUE(supersedes(review, review));
  EXPECT_FALSE(supersedes(review, other));
  EXPECT_FALSE(supersedes(review, command));
  EXPECT_FALSE(supersedes(command, command));
  EXPECT_EQ(subject_of(command), subject_of(review));
}

}  // namespace
}  // namespace abibot
