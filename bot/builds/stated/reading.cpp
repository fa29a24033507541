#include "bot/builds/stated/reading.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/stated/readers.hpp"
#include "bot/config/data_node.hpp"

namespace abibot::stated {
namespace {

constexpr int kLongestCallChain = 4;

/// Calls `found` for each run of the letters of file names until it returns true. Comment lines are left out.
bool any_name_in(std::string_view text, const std::function<bool(std::string_view)>& found) {
  const auto is_letter = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-' ||
           c == '.';
  };
  for (const std::string_view line : split_lines(text)) {
    if (trim(line).starts_with('#')) continue;
    for (std::size_t from = 0, end = 0; from < line.size(); from = end + 1) {
      for (end = from; end < line.size() && is_letter(line[end]);) ++end;
      if (end > from && found(line.substr(from, end - from))) return true;
    }
  }
  return false;
}

/// The tool may be in a variable or an array, so it is enough that its name is followed closely by a verb.
bool names_build_command(std::string_view text) {
  constexpr auto kTools =
      std::to_array<std::string_view>({"docker", "podman", "buildah", "nerdctl", "depot", "container", "engine"});
  constexpr auto kAlone = std::to_array<std::string_view>(
      {"--build-arg", "--dockerfile", "build-push-action", "bake-action", "buildah-build"});
  int since_tool = 100;
  bool composes = false;
  return any_name_in(text, [&](std::string_view word) {
    const bool builds = word == "build" || word == "bake" || word == "bud";
    if (has(kAlone, word) || (builds && since_tool < 2) || (composes && since_tool < 12 && (builds || word == "up")))
      return true;
    ++since_tool;
    const std::string name = word.size() <= 24 ? lower(word) : "";
    if (name == "compose" || name == "docker-compose") composes = true;
    if (name == "buildx" || std::ranges::any_of(kTools, [&](std::string_view tool) { return name.starts_with(tool); }))
      since_tool = 0;
    return false;
  });
}

/// Whether `vague` is `known` with some of its arguments unknown, as one job's build is for a tag and for a branch.
bool is_vaguer(const Build& vague, const Build& known) {
  return std::ranges::equal(vague.args, known.args, [](const auto& a, const auto& b) {
    return a.first == b.first && (a.second.unknown || (!b.second.unknown && a.second.value == b.second.value));
  });
}

void absorb(Build& kept, const Build& other) {
  kept.published = kept.published || other.published;
  for (const std::string& tag : other.tags) add_once(kept.tags, tag);
}

}  // namespace

Reading::Reading(const Files& files, const std::vector<std::string>& candidates) : files_(files) {
  std::map<std::string, std::string_view> others;
  for (const std::string& path : candidates) {
    if (!is_script(path) && !is_makefile(path)) continue;
    try {
      others[path] = files.text(path);
    } catch (const Error&) {
      // Whatever runs a script that is no text, or is a dangling link, finds that out itself.
      continue;
    }
  }
  const auto calls_builder = [&](std::string_view text) {
    return any_name_in(text, [&](std::string_view word) { return callees_.contains(word); });
  };
  for (int round = 0; round < kLongestCallChain; ++round) {
    const auto found = std::erase_if(others, [&](const auto& entry) {
      const auto& [path, text] = entry;
      if (round == 0 ? !names_build_command(text) : !calls_builder(text)) return false;
      builders_.insert(path);
      if (round > 0) delegates_.insert(path);
      callees_.emplace(base_name(path));
      if (is_makefile(path)) callees_.insert({"make", "MAKE"});
      return true;
    });
    if (found == 0) break;
  }
}

const Value& Reading::document(const std::string& path) {
  auto known = documents_.find(path);
  if (known == documents_.end()) known = documents_.emplace(path, parse_document(files_.placed(path))).first;
  return known->second;
}

bool Reading::may_build(std::string_view text) const {
  return names_build_command(text) || any_name_in(text, [&](std::string_view word) { return callees_.contains(word); });
}

bool Reading::may_build(const Value& value) {
  if (const auto known = building_.find(&value); known != building_.end()) return known->second;
  return building_[&value] =
             may_build(value.str()) || std::ranges::any_of(value.items, [&](const Value& item) {
               return item.key != "name" && item.key != "description" && item.key != "label" && may_build(item);
             });
}

void Reading::count_run() {
  if (++runs_ > kMostRuns) {
    throw Error(fmt::format("the repository has more than {} jobs and steps that lead to builds", kMostRuns),
                Error::Kind::limit);
  }
}

void Reading::add(Build build) {
  std::vector<Build>& alike = builds_[fmt::format("{}\n{}\n{}\n{}\n{}", to_string(build.location), build.file,
                                                  build.context, build.stage, build.platform)];
  for (Build& other : alike) {
    if (is_vaguer(build, other)) return absorb(other, build);
  }
  build_count_ -= std::erase_if(alike, [&](const Build& other) {
    if (is_vaguer(other, build)) absorb(build, other);
    return is_vaguer(other, build);
  });
  if (build_count_ >= kMostStatedBuilds) {
    throw Error(fmt::format("the repository states more than {} builds", kMostStatedBuilds), Error::Kind::limit);
  }
  ++build_count_;
  alike.push_back(std::move(build));
}

void Reading::attempt(const Location& location, const std::function<void()>& work) {
  try {
    work();
  } catch (const LineError& error) {
    problems_.insert({{location.file, location.line > 0 ? location.line : error.line()},
                      error.what(),
                      unchecked_kind(error.kind())});
  } catch (const Error& error) {
    problems_.insert({{location.file, location.line}, error.what(), unchecked_kind(error.kind())});
  }
}

StatedBuilds Reading::take() {
  StatedBuilds result{.problems = {problems_.begin(), problems_.end()}};
  for (auto& [key, alike] : builds_) std::ranges::move(alike, std::back_inserter(result.builds));
  std::ranges::stable_sort(result.builds, {}, &Build::location);
  return result;
}

}  // namespace abibot::stated
