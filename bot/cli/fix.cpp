#include "bot/cli/fix.hpp"

#include <filesystem>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/cli/command.hpp"
#include "bot/render/markup.hpp"
#include "bot/sources/edits.hpp"

namespace abibot {

void require_work_tree(const GitRepository& repository) {
  if (!repository.work_folder())
    throw Error("--fix needs a work tree, and this repository is bare", Error::Kind::usage);
}

void write_plan(const GitRepository& repository, const Report& report) {
  if (!report.plan) return;
  const auto files = edited_files(repository, repository.commit_work_tree(), report.plan->edits);
  if (!files) throw Error("a file changed during the review, so nothing was written", Error::Kind::usage);
  std::vector<std::string> written;
  for (const auto& [name, bytes] : *files) {
    // A link stays a link, and a script stays executable.
    const auto path = std::filesystem::canonical(*repository.work_folder() / name);
    const auto permissions = std::filesystem::status(path).permissions();
    write_file(path, bytes);
    std::filesystem::permissions(path, permissions);
    written.push_back(name);
  }
  const auto& commands = report.plan->commands;
  print_error(fmt::format("abibot: {}{}\n",
                          written.empty() ? "no file was changed" : "wrote " + plain(prose_list(written)),
                          commands.empty() ? "" : "; now run: " + plain(join(commands, " && "))));
}

}  // namespace abibot
