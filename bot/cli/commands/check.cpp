#include "bot/commands/check.hpp"

#include <filesystem>
#include <string>

#include "analyzers/base/text/lists.hpp"
#include "bot/cli/command.hpp"
#include "bot/cli/fix.hpp"
#include "bot/environment/local/prefix.hpp"
#include "bot/jobs/standalone.hpp"
#include "bot/sources/open_sources.hpp"

namespace abibot {
namespace {

void refuse_beside(const Arguments& arguments, const std::string& given, std::initializer_list<std::string> others) {
  for (const auto& other : others) {
    if (arguments.has(given) && arguments.has(other))
      throw Error(other + " does not go with " + given, Error::Kind::usage);
  }
}

/// A workflow's token serves as it does in a review, so that the default branch can cache all that reviews will read.
Sources sources_to_check(const Settings& settings, const GitRepository& repository, const std::string& commit) {
  const ForgeAddress address = workflow_address();
  if (address.repository.name.empty() || settings.offline) return open_sources(settings, repository, commit);
  return job_sources(open_standalone_job(address, settings, false), repository, commit);
}

Exit check_commit(const Arguments& arguments) {
  const GitRepository repository(arguments.value("--repo", "."));
  if (arguments.has("--fix")) require_work_tree(repository);
  const bool as_it_stands = !arguments.has("--rev") && repository.work_folder();
  const std::string commit =
      as_it_stands ? repository.commit_work_tree() : repository.commit(arguments.value("--rev", "HEAD"));
  const Report report = check_repository(sources_to_check(arguments.settings(), repository, commit), repository, commit,
                                         arguments.value("--target"));
  const Exit status = print_report(arguments, report);
  if (arguments.has("--fix")) write_plan(repository, report);
  return status;
}

Exit run_check(const Arguments& arguments) {
  refuse_beside(arguments, "--env", {"--image", "--repo", "--rev", "--target", "--fix", "--platform"});
  refuse_beside(arguments, "--image", {"--repo", "--rev", "--target", "--fix"});
  refuse_beside(arguments, "--fix", {"--rev"});
  if (arguments.has("--image")) {
    return print_report(arguments, check_image(arguments.sources(), arguments.value("--image"),
                                               arguments.value("--platform", "x86_64")));
  }
  if (arguments.has("--platform")) throw Error("--platform needs --image", Error::Kind::usage);
  if (!arguments.has("--env")) return check_commit(arguments);
  const std::string prefix = arguments.value("--env");
  return print_report(
      arguments, check_prefix(arguments.sources(), prefix.empty() ? active_prefix() : std::filesystem::path(prefix)));
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "Say whether what a repository ships, an image or a Python environment holds works as it stands",
          .options = {{"--repo", "DIR", "The repository (default: the current folder)"},
                      {"--rev", "REV", "The commit to read (default: HEAD with its uncommitted edits)"},
                      {"--target", "NAME", "Only this target, group or glob"},
                      {"--fix", "", "Write the plan's patch to the work tree"},
                      {.name = "--env",
                       .value = "PREFIX",
                       .help = "A virtual environment or conda prefix (default: the active one)",
                       .value_optional = true},
                      {"--image", "REF", "A built image, from its registry"},
                      {.name = "--platform",
                       .value = "MACHINE",
                       .help = "The image's platform (default: x86_64)",
                       .choices = {"x86_64", "aarch64"}}},
          .run = run_check};
}

}  // namespace abibot
