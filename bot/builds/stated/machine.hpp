#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bot/builds/stated/reading.hpp"
#include "bot/recipe/shell/disk.hpp"

namespace abibot::stated {

/// Where a Machine has the repository.
inline constexpr std::string_view kWorkspace = "/workspace";

/// The circumstances in which a tool is called.
struct Invocation {
  /// Absolute.
  std::string folder;
  /// A map.
  Value environment;
  Location location;

  /// The path as seen from `folder`. One that starts with an unknown value or is a URL stays as it is.
  std::string absolute(std::string_view path) const;
};

/// A build in the terms of the tool that is asked for it.
struct Request {
  /// As `Invocation::absolute` gives them.
  std::string file;
  std::string context;
  std::string stage;
  /// A map.
  Value args;
  /// Such as `linux/arm64`; empty for the machine's own.
  std::vector<std::string> platforms;
  std::vector<std::string> tags;
  bool push = false;
  Location location;

  /// `NAME=VALUE`, or `NAME` for the variable of that name.
  void add_argument(const PlacedText& text, const Invocation& call);
  /// Each takes a list with commas or line breaks.
  void add_platforms(const PlacedText& list);
  void add_tags(const PlacedText& list);
  /// An exporter, such as `type=image,name=a,push=true`.
  void add_output(const PlacedText& fields);
};

/// The computer on which one CI job or script runs, with its files and the images that were built on it.
class Machine {
 public:
  /// `labels` are those of the runner or queue, which tell its architecture.
  Machine(Reading& reading, const Value& labels);

  Reading& reading() const { return reading_; }
  /// Puts the repository into a further absolute folder.
  void check_out(const std::string& folder);
  /// The path from the repository's root of a file or folder that it holds.
  std::optional<std::string> repository_path(std::string_view absolute) const;

  /// Follows a shell script. `variables` is a map, and `folder` absolute. Returns what it prints.
  PlacedText run(const PlacedText& script, const Value& variables, const std::string& folder);
  /// An absolute path that nothing has used yet.
  std::string scratch_path() { return "/scratch-" + std::to_string(++scratch_count_); }
  /// What scripts have written to the file.
  PlacedText written(const std::string& absolute) const;

  /// A request for a Dockerfile that is not the repository's is dropped. Returns whether it was kept.
  bool build(Request request);
  void tag(const std::string& source, const std::string& name);
  void push(const std::string& name);

  /// Gives the builds to the Reading. Those that are stated outside `caller` mark their file as used. Returns
  /// whether there were any.
  bool finish(const std::string& caller);

  /// Counts the levels of `make` and of local actions while it lives. Throws a `limit` Error.
  class Level {
   public:
    explicit Level(Machine& machine);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --machine_.depth_; }

   private:
    Machine& machine_;
  };

 private:
  Reading& reading_;
  std::string platform_ = "x86_64";
  Disk disk_;
  std::vector<std::string> checkouts_;
  std::vector<Build> builds_;
  int depth_ = 0;
  int scratch_count_ = 0;
};

/// The absolute folder, on a Machine, of the file at this path of the repository.
std::string folder_on_machine(std::string_view path);

}  // namespace abibot::stated
