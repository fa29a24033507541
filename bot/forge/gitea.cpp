#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/forge.hpp"
#include "bot/forge/payload.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

using nlohmann::json;

class Gitea : public Forge {
 public:
  using Forge::Forge;

  std::string files_url(const std::string& commit) const override {
    return public_url() + "/src/commit/" + commit + "/";
  }

  // Gitea tells others' permissions to a repository's admins alone. In a person's repository, those who can be assigned
  // an issue are those who may write. In an organisation's, teams that may only read are among them.
  std::optional<bool> can_write(const std::string& user) override {
    std::optional<bool> answer = Forge::can_write(user);
    if (answer) return answer;
    optional_call([&] {
      const json assignees = api().get(path("/assignees"));
      const auto lists = [&](std::string_view name) {
        return std::any_of(assignees.begin(), assignees.end(),
                           [&](const json& assignee) { return lower(text_field(assignee, "login")) == lower(name); });
      };
      const bool personal = lists(folder_of(repository().name));
      if (personal || !lists(user)) answer = lists(user);
    });
    return answer;
  }

  // Gitea ignores paging here, and gives them all.
  std::vector<Comment> comments(std::int64_t number) override {
    std::vector<Comment> found;
    add_comments(fmt::format("/issues/{}/comments", number), found);
    return found;
  }

  // The list of reviews has no links between its pages.
  std::vector<Comment> line_comments(std::int64_t number) override {
    std::vector<Comment> found;
    for (std::size_t page = 1; page <= kPageLimit; ++page) {
      const json reviews = api().get(path(fmt::format("/pulls/{}/reviews?limit=50&page={}", number, page)));
      if (reviews.empty()) return found;
      for (const json& review : reviews) {
        if (number_field(review, "comments_count") == 0) continue;
        add_comments(fmt::format("/pulls/{}/reviews/{}/comments", number, number_field(review, "id")), found);
      }
    }
    throw Error(fmt::format("pull request {} has more than {} pages of reviews", number, kPageLimit),
                Error::Kind::limit);
  }

  void edit_line_comment(std::int64_t id, const std::string& body) override { edit_comment(id, body); }

  // Gitea 1.25 resolves a conversation only from its web page.
  void resolve_threads(std::int64_t /*number*/, const std::vector<std::int64_t>& /*comments*/) override {}

  // Gitea keeps each file's mode, and refuses a file that is no longer the stated blob.
  std::string push_commit(const NewCommit& commit) override {
    json change = {{"branch", commit.branch}, {"message", fit(commit.message)}};
    for (const NewCommit::File& file : commit.files) {
      change["files"].push_back(
          {{"operation", "update"}, {"path", file.path}, {"sha", file.old_blob}, {"content", to_base64(file.bytes)}});
    }
    return checked_commit(text_field(api().send("POST", path("/contents"), change), "commit.sha"));
  }

  bool publish_check(const Check& check) override {
    publish_status(check);
    return false;
  }

 protected:
  std::string pull_url(std::int64_t number) const override { return fmt::format("{}/pulls/{}", public_url(), number); }
  const char* line_field() const override { return "new_position"; }

  std::string pulls_query(const std::string& base_branch) const override {
    return "limit=50&base_branch=" + percent_encode(base_branch);
  }

  std::string own_issues_query() override {
    const std::string login = own_login();
    return "type=issues&limit=50" + (login.empty() ? "" : "&created_by=" + percent_encode(login));
  }

 private:
  // The API may be reached by an inner address. The clone URL has the one that people use.
  std::string public_url() const {
    const std::string stated = display_url(repository().clone_url);
    const bool usable = stated.starts_with("http") && stated.ends_with("/" + repository().name + ".git");
    return usable ? stated.substr(0, stated.rfind('.')) : web_url();
  }

  void add_comments(const std::string& list, std::vector<Comment>& found) {
    for (const json& comment : api().get(path(list))) found.push_back(read_comment(comment));
  }
};

}  // namespace

std::unique_ptr<Forge> open_gitea(const ForgeAccount& account, const Repository& repository,
                                  const std::stop_token& stop) {
  return std::make_unique<Gitea>(account, repository, stop);
}

}  // namespace abibot
