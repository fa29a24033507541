#include "bot/sources/python/listing.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/host_gate.hpp"
#include "bot/sources/python/page.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

/// A page as the cache holds it.
struct KeptPage {
  bool absent = false;
  std::string etag;
  /// Of the body, which spares parsing where the server sends no ETag.
  std::string digest;
  /// The URL of the page that continues it.
  std::string next;
  std::vector<ReleaseFile> files;

  void serialize(auto& archive) { archive(absent, etag, digest, next, files); }
};

/// An index that is a bucket of S3 answers 403 for a project that it does not have.
bool says_absent(const HttpResponse& response) {
  return response.error().kind() == Error::Kind::absent ||
         (response.status == 403 && contains(response.body, "<Code>AccessDenied</Code>"));
}

bool is_distribution_file(const ReleaseFile& file) {
  constexpr std::array kSuffixes = {".whl", ".tar.gz", ".zip", ".tgz", ".tar.bz2", ".tar.xz", ".egg"};
  return std::ranges::any_of(kSuffixes, [&](const char* suffix) { return file.filename.ends_with(suffix); });
}

std::string last_path_part(const std::string& url) {
  const auto path = without_final_slash(parse_url(url).path);
  const auto name = base_name(path);
  return normalize_name(name == "index.html" ? base_name(folder_of(path)) : name);
}

/// Whether a page without files stands in the way of the one that was asked for: a redirect led to something else, it
/// asks for a password, or it has a form or a script and does not mention the project that it should list.
bool is_sign_in_page(const std::string& url, const HttpResponse& response, const std::string& project) {
  if (last_path_part(response.url) != last_path_part(url)) return true;
  const auto text = lower(response.body);
  const auto holds = [&](const char* part) { return contains(text, part); };
  if (std::ranges::any_of(std::array{"type=\"password", "type='password", "type=password"}, holds)) return true;
  return !project.empty() && !contains(normalize_name(text), project) &&
         std::ranges::any_of(std::array{"<form", "<script", "refresh", "sign in", "log in", "login"}, holds);
}

/// `project` is empty for a page of links.
KeptPage fetch_page(const Sources& sources, const std::string& url, const std::string& project) {
  const auto key = "python-page/2/" + url;
  const auto stored = sources.cache.get(key);
  auto kept = stored ? decode<KeptPage>(*stored) : KeptPage{};
  if (stored && sources.http.policy().offline) return kept;

  HttpRequest request{.url = url, .limit = kIndexPageLimit, .multiplexed = true};
  request.headers = {"Accept: application/vnd.pypi.simple.v1+json, application/json;q=0.5, text/html;q=0.2, */*;q=0.1"};
  if (!kept.etag.empty()) request.headers.push_back("If-None-Match: " + kept.etag);
  auto response = sources.http.send(request);
  if (response.status == 304 && stored) return kept;
  if (response.status == 406) {
    request.headers = {"Accept: text/html"};
    response = sources.http.send(request);
  }
  if (!response.ok() && !says_absent(response)) throw response.error();

  KeptPage page{.absent = !response.ok()};
  if (response.ok()) {
    page = {false, response.header("etag"), sha256_hex(response.url + "\n" + response.body), response.next_page()};
    page.files = page.digest == kept.digest
                     ? std::move(kept.files)
                     : read_page(sources.parsers.for_server_of(response.url), response.body, response.url);
    if (std::ranges::none_of(page.files, is_distribution_file) && is_sign_in_page(url, response, project)) {
      throw Error("it answers with a sign-in page or another that lists no files; " + how_to_log_in(url),
                  Error::Kind::refused);
    }
  }
  if (const auto bytes = encode(page); bytes != stored) sources.cache.put(key, bytes);
  return page;
}

std::vector<ReleaseFile> fetch_listing(const Sources& sources, std::string url, const std::string& project) {
  std::vector<ReleaseFile> files;
  for (int count = 0; !url.empty(); ++count) {
    if (count == kReleasePagesLimit) {
      throw Error(fmt::format("its list is longer than the limit of {} pages", count), Error::Kind::limit);
    }
    try {
      const auto page = fetch_page(sources, url, project);
      if (page.absent)
        throw Error("there is no such page", count == 0 ? Error::Kind::absent : Error::Kind::unavailable);
      extend(files, page.files);
      url = page.next;
    } catch (const Error& error) {
      // Without the page's address, one cause reads the same for every project of an index.
      throw Error(replace_all(error.what(), display_url(url) + ": ", ""), error.kind());
    }
  }
  return files;
}

/// Whether the hosts that a page links to may be contacted. Not so on a listed host that a requirements file names,
/// since those include forges, where a pull request's author can put up a page.
bool decides_its_links(const Sources& sources, const std::string& url) {
  const auto holds_page = [&](const std::string& source) { return lies_in(url, without_final_slash(source)); };
  return std::ranges::any_of(sources.config.sources.python, holds_page) ||
         !is_listed(sources.http.policy(), parse_url(url));
}

/// The files in a folder and in its direct subfolders, which is how an index lies on a disk.
std::vector<ReleaseFile> files_in_folder(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::vector<ReleaseFile> files;
  std::error_code failure;
  for (fs::recursive_directory_iterator at(folder, failure), end; !failure && at != end; at.increment(failure)) {
    if (at.depth() > 0) at.disable_recursion_pending();
    files.push_back({.filename = at->path().filename(), .address = at->path()});
  }
  if (failure) throw Error("cannot read the folder: " + failure.message(), Error::Kind::unavailable);
  std::ranges::sort(files, {}, &ReleaseFile::address);
  return files;
}

}  // namespace

std::string releases_api_url(const std::string& url) {
  const auto parts = parse_url(url);
  const auto path = without_final_slash(parts.path);
  const auto words = split(path, '/');
  if (glob_match("*/repos/*/*/releases", path) && !contains(url, "?")) {
    return fmt::format("{}?per_page=100", without_final_slash(url));
  }
  if (glob_match("*/repos/*/*/releases/*", parts.path)) return url;
  if (parts.host != "github.com" || words.size() < 4 || words[3] != "releases") return "";
  const auto api = fmt::format("https://api.github.com/repos/{}/{}/releases", words[1], words[2]);
  if (words.size() == 4) return api + "?per_page=100";
  if (words.size() == 5 && words[4] == "latest") return api + "/latest";
  if (words.size() == 6 && (words[4] == "tag" || words[4] == "expanded_assets")) {
    return fmt::format("{}/tags/{}", api, words[5]);
  }
  return "";
}

const std::vector<ReleaseFile>& Listings::page(const std::string& url, const std::string& project) const {
  return listed_.get(url, [&] {
    auto files = fetch_listing(sources_, url, project);
    if (decides_its_links(sources_, url)) {
      for (const auto& file : files) sources_.http.vouch_for(file.address);
    }
    return files;
  });
}

const std::vector<ReleaseFile>& Listings::links(const std::string& url) const {
  const auto api = releases_api_url(url);
  return page(api.empty() ? url : api);
}

const std::vector<ReleaseFile>& Listings::project(const PackagePlace& place, const std::string& name) const {
  static const std::vector<ReleaseFile> kNone;
  const auto root = without_final_slash(place.address);
  // The front page of a large index is many megabytes of names.
  const bool may_be_links = place.kind == PackagePlace::Kind::configured && !root.ends_with("/simple");
  try {
    return page(fmt::format("{}/{}/", root, name), name);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::absent) throw;
  }
  try {
    return may_be_links ? page(place.address) : kNone;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::absent) throw;
    return kNone;
  }
}

const std::vector<ReleaseFile>& Listings::files(const PackagePlace& place, const std::string& name) const {
  const bool file_url = lower(place.address).starts_with("file:");
  if (file_url || !is_url(place.address)) {
    if (place.kind != PackagePlace::Kind::configured) {
      if (place.address.find_first_of("${") != std::string::npos)
        throw Error("its value is only known during the build", Error::Kind::opaque);
      throw Error("a repository may not name a local path; the operator can add the folder to `sources.python`",
                  Error::Kind::opaque);
    }
    const auto folder = file_url ? percent_decode(place.address.substr(5)) : place.address;
    return listed_.get(folder, [&] { return files_in_folder(folder); });
  }
  if (place.address.ends_with(".whl")) {
    return listed_.get(place.address, [&] { return std::vector{file_at(place.address)}; });
  }
  const bool one_page = place.kind == PackagePlace::Kind::links || place.address.ends_with(".html") ||
                        !releases_api_url(place.address).empty();
  return one_page ? links(place.address) : project(place, name);
}

}  // namespace abibot
