#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "abibot/error.hpp"
#include "abibot/file_tree.hpp"
#include "analyzers/base/system/files.hpp"

namespace abibot {

struct Outcome {
  int status = 0;
  /// Standard output and standard error together.
  std::string output;
};

/// Runs a shell command.
Outcome shell(const std::string& command);
/// The output of a shell command that has to succeed.
std::string must_run(const std::string& command);

void write_tree(const std::filesystem::path& folder, const FileTree& files);

/// The message of the Error that `work` throws; empty if it throws none.
std::string error_of(const std::function<void()>& work);

/// A file of the project, by its path from the root.
std::filesystem::path project_file(const std::string& path);

/// A repository in a temporary folder, made by the real git.
class TestRepository {
 public:
  TestRepository();

  /// Writes the files over what is there, and returns the new commit.
  std::string commit(const FileTree& files);
  /// Runs git in the repository, and returns its trimmed output.
  std::string git(const std::string& arguments) const;
  const std::filesystem::path& path() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

}  // namespace abibot
