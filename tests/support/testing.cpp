#include "tests/support/testing.hpp"

#include <array>
#include <cstdio>
#include <stdexcept>

#include <sys/wait.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {

Outcome shell(const std::string& command) {
  FILE* pipe = popen(("exec 2>&1\n" + command).c_str(), "re");
  if (pipe == nullptr) throw system_error("cannot run " + command);
  Outcome outcome;
  std::array<char, 4096> buffer{};
  while (const auto size = fread(buffer.data(), 1, buffer.size(), pipe)) outcome.output.append(buffer.data(), size);
  const int status = pclose(pipe);
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return outcome;
}

std::string must_run(const std::string& command) {
  auto outcome = shell(command);
  if (outcome.status != 0) throw std::runtime_error(command + " failed:\n" + outcome.output);
  return std::move(outcome.output);
}

void write_tree(const std::filesystem::path& folder, const FileTree& files) {
  for (const auto& [path, bytes] : files) write_file(folder / path, bytes);
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

std::filesystem::path project_file(const std::string& path) {
  return std::filesystem::path(ABIBOT_SOURCE_DIR) / path;
}

TestRepository::TestRepository() {
  git("init --quiet --initial-branch=main");
}

std::string TestRepository::commit(const FileTree& files) {
  write_tree(path(), files);
  git("add --all");
  git("commit --quiet --allow-empty --message=Change");
  return git("rev-parse HEAD");
}

std::string TestRepository::git(const std::string& arguments) const {
  return std::string(
      trim(must_run("GIT_CONFIG_GLOBAL=/dev/null git -c user.name=test -c user.email=test@example.invalid -C " +
                    shell_quote(path().string()) + " " + arguments)));
}

}  // namespace abibot
