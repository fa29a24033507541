#include "bot/jobs/workflow_file.hpp"

#include <fmt/format.h>

#include "analyzers/base/sandbox/helpers.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/payload.hpp"

namespace abibot {
namespace {

constexpr std::string_view kWorkflowText =
#include "workflow_file.inc"
    ;

/// The branch that the clone's `origin` names as its default; empty if it names none.
std::string default_branch_of(const GitRepository& repository) {
  const auto tip = repository.find_commit("origin/HEAD");
  std::vector<GitRef> branches = repository.refs("refs/remotes/origin/");
  std::erase_if(branches, [&](const GitRef& ref) { return ref.name == "HEAD" || ref.commit != tip; });
  return branches.size() == 1 ? branches.front().name : "";
}

bool is_plain_ref(const std::string& ref) {
  return !ref.empty() && percent_encode(ref, "/") == ref;
}

/// A release's packages hold the name of the repository that made them; see cmake/install.cmake.
std::string publishing_repository() {
  const auto file = helper_program("abibot-parse").replace_filename("origin");
  if (std::filesystem::exists(file)) return read_file(file);
  throw Error("this abibot is not from a release, so name the repository that publishes it: --workflow OWNER/NAME",
              Error::Kind::usage);
}

}  // namespace

std::filesystem::path write_workflow_file(const GitRepository& repository, std::string copy) {
  if (copy.empty()) copy = publishing_repository();
  const std::size_t at = copy.find('@');
  const std::string ref = at == std::string::npos ? "v" ABIBOT_VERSION : copy.substr(at + 1);
  require_repository_name(copy.substr(0, at));
  if (!is_plain_ref(ref)) throw Error(code(ref) + " is not the name of a tag, branch or commit", Error::Kind::usage);
  const auto folder = repository.work_folder();
  if (!folder) throw Error("a bare repository has no place for the workflow", Error::Kind::usage);

  std::string text = replace_all(kWorkflowText, "OWNER/abibot/deploy/action@main",
                                 fmt::format("{}/deploy/action@{}", copy.substr(0, at), ref));
  if (const std::string branch = default_branch_of(repository); is_plain_ref(branch)) {
    text = replace_all(text, "[main, master]", "[\"" + branch + "\"]");
  }
  std::filesystem::path path = *folder / ".github/workflows/abibot.yml";
  if (std::filesystem::exists(path) && read_file(path) != text) {
    throw Error(path.string() + " exists already; remove it to have it written anew", Error::Kind::usage);
  }
  write_file(path, text);
  using std::filesystem::perms;
  std::filesystem::permissions(path, perms::group_read | perms::others_read, std::filesystem::perm_options::add);
  return path;
}

}  // namespace abibot
