#include "bot/commands/review.hpp"

#include "analyzers/base/text/lists.hpp"
#include "bot/cli/command.hpp"
#include "bot/cli/fix.hpp"
#include "bot/jobs/commits.hpp"
#include "bot/jobs/merge_review.hpp"
#include "bot/jobs/standalone.hpp"
#include "bot/jobs/try_arguments.hpp"
#include "bot/jobs/workflow.hpp"
#include "bot/render/markup.hpp"

namespace abibot {
namespace {

Exit print_review(const Arguments& arguments, const Report& report) {
  if (!in_workflow()) return print_report(arguments, report);
  print(without_workflow_commands(render(report, arguments.format(), arguments.render_options())));
  return exit_status(report);
}

Exit review_local(const Arguments& arguments) {
  for (const std::string option : {"--post", "--api-url"}) {
    if (arguments.has(option)) throw Error(option + " needs --pr", Error::Kind::usage);
  }
  const GitRepository repository(arguments.value("--repo", "."));
  if (arguments.has("--fix")) {
    for (const std::string option : {"--head", "--try"}) {
      if (arguments.has(option))
        throw Error("--fix writes to the work tree, and does not go with " + option, Error::Kind::usage);
    }
    require_work_tree(repository);
  }
  const Commits commits = local_commits(repository, arguments.value("--base"), arguments.value("--head"));
  const Sources sources = open_sources(arguments.settings(), repository, commits.base);
  ReviewRequest request;
  for (const auto& pins : arguments.values("--try")) extend(request.what_if, read_try_arguments(pins));
  const Report report = review_commits(sources, commits, compared_commits(commits), request);
  const Exit status = print_review(arguments, report);
  if (arguments.has("--fix")) write_plan(repository, report);
  return status;
}

Exit review_on_forge(const Arguments& arguments) {
  for (const std::string option : {"--base", "--head", "--fix", "--try"}) {
    if (arguments.has(option)) throw Error(option + " does not go with --pr", Error::Kind::usage);
  }
  const StandaloneResult result = review_standalone(arguments.settings(), {.url = arguments.value("--pr"),
                                                                           .api_url = arguments.value("--api-url"),
                                                                           .folder = arguments.value("--repo", "."),
                                                                           .post = arguments.has("--post")});
  if (!result.remark.empty()) print_error("abibot: " + without_workflow_commands(plain(result.remark)) + "\n");
  if (!result.review) return Exit::ok;
  const Exit status = print_review(arguments, result.review->analysis.report);
  if (in_workflow()) {
    // The runner reads both streams, and standard output may be going to a file or a program.
    const std::string commands = report_to_workflow(result);
    if (arguments.format() == Format::text) {
      print(commands);
    } else {
      print_error(commands);
    }
  }
  if (!result.review->analysis.reviewed) return Exit::usage;
  // In a workflow the job's summary stands in for the comment.
  return status == Exit::ok && !result.review->refusal.empty() && !in_workflow() ? Exit::incomplete : status;
}

Exit run_review(const Arguments& arguments) {
  try {
    return arguments.has("--pr") ? review_on_forge(arguments) : review_local(arguments);
  } catch (const Error& error) {
    if (!in_workflow()) throw;
    throw Error(without_workflow_commands(error.what()), error.kind());
  }
}

}  // namespace

Command review_command() {
  return {.name = "review",
          .summary = "Say what a change of version pins breaks and mends",
          .options =
              {{.name = "--repo", .value = "DIR", .help = "The repository, bare or not (default: the current folder)"},
               {.name = "--base",
                .value = "REV",
                .help = "What the change is to be merged into (default: the default branch)"},
               {.name = "--head", .value = "REV", .help = "The change (default: HEAD with its uncommitted edits)"},
               {.name = "--fix", .help = "Write the plan's patch to the work tree"},
               {.name = "--try",
                .value = "PIN",
                .help = "Review as if the change also made this move, such as torch==2.9.1",
                .repeated = true},
               {.name = "--pr",
                .value = "URL",
                .help = "Review this pull request; in a workflow, leave the URL out",
                .value_optional = true},
               {.name = "--post", .help = "Publish the comment, the check and the suggestions"},
               {.name = "--api-url",
                .value = "URL",
                .help = "The forge's API, if it is not where the pull request's URL implies"}},
          .run = run_review};
}

}  // namespace abibot
