#include "bot/sources/python/python_source.hpp"

#include <fmt/format.h>

#include "analyzers/archive/metadata.hpp"
#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/python/listing.hpp"
#include "bot/sources/python/page.hpp"
#include "bot/sources/python/wheel_package.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {
namespace {

std::string wheel_memo_key(const ReleaseFile& wheel) {
  return wheel.address + "#" + join(wheel.hashes, ",");
}

CoreMetadata fetch_metadata_file(const Sources& sources, const ReleaseFile& wheel) {
  const auto fetch = [&] {
    auto url = wheel.address;
    url.insert(std::min(url.find('?'), url.size()), ".metadata");
    const auto response = sources.http.send({.url = url, .limit = kMetadataLimit});
    if (!response.ok()) throw response.error();
    if (!wheel.metadata->empty() && sha256_hex(response.body) != lower(*wheel.metadata)) {
      throw Error(display_url(url) + " does not have its declared hash");
    }
    return run_task({.name = "python_metadata", .request = response.body});
  };
  if (wheel.hashes.empty() && wheel.metadata->empty()) return decode<CoreMetadata>(fetch());
  const auto key = fmt::format("python-metadata/1/{}#{}", wheel_memo_key(wheel), *wheel.metadata);
  return decode<CoreMetadata>(sources.cache.remember_bytes(key, fetch));
}

}  // namespace

struct PythonSource::State {
  explicit State(const Sources& sources) : sources(sources), listings(sources) {}

  const std::shared_ptr<const OpenWheel>& wheel(const ReleaseFile& file) const {
    return wheels.get(wheel_memo_key(file),
                      [&] { return std::make_shared<const OpenWheel>(open_wheel(sources, file)); });
  }

  const Sources& sources;
  Listings listings;
  Memo<ReleaseList> releases;
  Memo<std::vector<std::string>> requirements;
  Memo<std::shared_ptr<const OpenWheel>> wheels;
};

PythonSource::PythonSource(const Sources& sources) : sources_(&sources), state_(std::make_shared<State>(sources)) {}

const ReleaseList& PythonSource::releases(const std::string& name, const IndexOptions& index,
                                          const Interpreter& interpreter,
                                          const std::vector<std::string>& hashes) const {
  const auto key =
      join({name, interpreter.python, interpreter.platform, interpreter.glibc, encode(index), encode(hashes)}, "\n");
  return state_->releases.get(key, [&] {
    std::vector<ReleaseFile> files;
    std::vector<std::string> looked_in;
    std::vector<SourceFailure> failures;
    for (const auto& place : places_for(sources_->config, index)) {
      try {
        extend(files, state_->listings.files(place, name));
        looked_in.push_back(display_url(place.address));
      } catch (const Error& error) {
        failures.push_back({display_url(place.address), error.what()});
      }
    }
    auto list = releases_among(files, name, interpreter, hashes);
    list.looked_in = std::move(looked_in);
    list.failures = std::move(failures);
    return list;
  });
}

const std::vector<std::string>& PythonSource::requires_dist(const ReleaseFile& wheel) const {
  return state_->requirements.get(wheel_memo_key(wheel), [&] {
    try {
      if (wheel.metadata) return fetch_metadata_file(*sources_, wheel).requires_dist;
    } catch (const Error&) {
      // The wheel itself holds the same, and is what gets installed.
      return open(wheel)->requires_dist;
    }
    return open(wheel)->requires_dist;
  });
}

std::shared_ptr<const Package> PythonSource::open(const ReleaseFile& wheel) const {
  const auto& opened = state_->wheel(wheel);
  return {opened, &opened->package};
}

const std::string& PythonSource::binaries_digest(const ReleaseFile& wheel) const {
  return state_->wheel(wheel)->binaries_digest;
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
  // A source that failed might hold a better match, unless the version is exact.
  if (!list.failures.empty() && !allowed.empty() && !specifier.exact()) {
    throw Error(fmt::format("{}: {}", requirement, list.failures.front().what()), Error::Kind::unavailable);
  }
  if (allowed.empty()) {
    throw Error(fmt::format("{}: {}", requirement, why_no_release(list, specifier, interpreter)),
                list.failures.empty() ? Error::Kind::absent : Error::Kind::unavailable);
  }
  if (!allowed.front().is_wheel()) {
    throw Error(fmt::format("{}: version {} has no wheel for Python {} on {}, and abibot builds no source archive",
                            requirement, to_string(allowed.front().version), interpreter.python, interpreter.platform),
                Error::Kind::absent);
  }
  return allowed.front().file;
}

}  // namespace abibot
