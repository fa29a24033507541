#include "bot/sources/python/python_source.hpp"

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/python/page.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {
namespace {

/// Whether `--only-binary`, `--no-binary` or `--exclude-newer` hides the file. Times in ISO 8601 sort as text, and a
/// day alone includes all of that day.
bool is_hidden(const ReleaseFile& file, const PackagePlace& place, const IndexOptions& options,
               const std::string& name) {
  const auto& refused = file.filename.ends_with(".whl") ? options.no_binary : options.only_binary;
  const auto& allowed = file.filename.ends_with(".whl") ? options.only_binary : options.no_binary;
  if (has(refused, name) || (has(refused, ":all:") && !has(allowed, name))) return true;
  // uv holds only indexes to the time.
  if (place.kind == PackagePlace::Kind::links) return false;
  constexpr std::size_t kToTheSecond = std::string_view("2000-01-01T00:00:00").size();
  const auto limit = options.exclude_newer.substr(0, kToTheSecond);
  return !limit.empty() && file.uploaded.substr(0, limit.size()) > limit;
}

/// Gathers one project's files from the places that an installer reads.
class ProjectListing {
 public:
  ProjectListing(const WheelStore& store, const std::string& name, const IndexOptions& options)
      : store_(store), name_(name), options_(options) {}

  /// True if one of the places has the project.
  bool read(const std::vector<PackagePlace>& places, std::size_t priority) {
    bool found = false;
    for (const auto& place : places) {
      try {
        for (auto& file : store_.files(place, name_)) {
          if (!version_of_file(file.filename, name_)) continue;
          found = true;
          if (is_hidden(file, place, options_, name_)) continue;
          priorities_.emplace(file.address, priority);
          files_.push_back(std::move(file));
        }
        looked_in_.push_back(display_url(place.address));
      } catch (const Error& error) {
        failures_.push_back({display_url(place.address), error.what(), error.kind()});
      }
    }
    return found;
  }

  ReleaseList releases(const Interpreter& interpreter, const std::vector<std::string>& hashes) && {
    auto list = releases_among(files_, name_, interpreter, hashes);
    for (auto& release : list.releases) release.priority = priorities_.at(release.file.address);
    list.looked_in = std::move(looked_in_);
    list.failures = std::move(failures_);
    return list;
  }

 private:
  const WheelStore& store_;
  const std::string& name_;
  const IndexOptions& options_;
  std::vector<ReleaseFile> files_;
  std::map<std::string, std::size_t> priorities_;
  std::vector<std::string> looked_in_;
  std::vector<SourceFailure> failures_;
};

}  // namespace

const ReleaseList& PythonSource::releases(const std::string& name, const IndexOptions& index,
                                          const Interpreter& interpreter,
                                          const std::vector<std::string>& hashes) const {
  const auto key =
      join({name, interpreter.python, interpreter.platform, interpreter.glibc, encode(index), encode(hashes)}, "\n");
  return releases_.get(key, [&] {
    const auto places = places_for(sources_.config, index, name);
    ProjectListing listing(*store_, name, index);
    // Of two equal files pip takes the one from a page of links.
    listing.read(places.links, 0);
    for (std::size_t i = 0; i < places.indexes.size(); ++i) {
      const bool found = listing.read(places.indexes[i], index.strategy == IndexStrategy::first_match ? i : 0);
      if (found && index.strategy == IndexStrategy::first_index) break;
    }
    return std::move(listing).releases(interpreter, hashes);
  });
}

ReleaseFile local_wheel(const std::filesystem::path& path) {
  return {.filename = path.filename(), .address = std::filesystem::absolute(path).lexically_normal()};
}

ReleaseFile remote_wheel(const std::string& url) {
  parse_url(url);
  return file_at(url);
}

ReleaseFile find_wheel(const PythonSource& python, const std::string& requirement, const Interpreter& interpreter) {
  if (is_url(requirement) && !contains(requirement.substr(0, requirement.find("://")), "@")) {
    return remote_wheel(requirement);
  }
  const auto parsed = parse_requirement(requirement);
  if (!parsed.url.empty()) return remote_wheel(parsed.url);

  const auto specifier = parse_specifier(parsed.specifier);
  const auto& list = python.releases(parsed.name, {}, interpreter);
  const auto allowed = allowed_releases(list.releases, specifier);
  // A source that failed might hold a better match: even `==2.0` allows its `2.0+cu130`.
  if (allowed.empty() || !list.failures.empty()) {
    const auto reason = allowed.empty() ? why_no_release(list, specifier, interpreter) : list.failures.front().what();
    throw Error(fmt::format("{}: {}", requirement, reason), list.failure_kind());
  }
  if (!allowed.front().is_wheel()) {
    throw Error(fmt::format("{}: version {} has no wheel for Python {} on {}, and abibot builds no source archive",
                            requirement, to_string(allowed.front().version), interpreter.python, interpreter.platform),
                Error::Kind::absent);
  }
  return allowed.front().file;
}

}  // namespace abibot
