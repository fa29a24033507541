#include "bot/sources/oci/registry.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/http_resumption.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr std::size_t kMostTagPages = 1000;
constexpr std::size_t kMostTags = 1'000'000;

/// A registry answers 404 for a manifest whose type is not named.
constexpr const char* kAcceptManifests =
    "Accept: application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.docker.distribution.manifest.v2+json";

/// A mirror's path is the prefix of its repositories, as with a pull-through project, unless it has `/v2` itself.
std::string repository_url(const Config& config, const ImageName& name) {
  const bool local = name.registry == "localhost" || name.registry.starts_with("localhost:") ||
                     name.registry.starts_with("127.0.0.1:") || name.registry.starts_with("[::1]");
  std::string address =
      name.registry == kDockerHub ? "https://registry-1.docker.io" : (local ? "http://" : "https://") + name.registry;
  for (const auto& [registry, mirror] : config.sources.images) {
    if (registry_name(registry) == name.registry) address = is_url(mirror) ? mirror : "https://" + mirror;
  }
  if (!address.ends_with('/')) address += '/';
  if (!contains(address, "/v2/")) address.insert(address.find('/', address.find("://") + 3), "/v2");
  return address + name.repository;
}

HttpResponse send_whole(const Http& http, const HttpRequest& request) {
  return http.send(request);
}

}  // namespace

Registry::Registry(const Sources& sources, const ImageName& name)
    : url_(repository_url(sources.config, name)),
      repository_(url_.substr(url_.find("/v2/", url_.find("://") + 3) + 4)),
      session_(sources, url_.substr(0, url_.find('/', url_.find("://") + 3)), repository_) {}

HttpResponse Registry::ask_for_manifest(const std::string& version, const std::string& method) const {
  const auto what = fmt::format("{} {} in {}", is_sha256_digest(version) ? "manifest" : "tag", version, repository_);
  try {
    return session_.request({.url = url_ + "/manifests/" + version,
                             .method = method,
                             .headers = {kAcceptManifests},
                             .limit = kManifestLimit},
                            what, send_whole);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::absent) require_readable(error);
    throw;
  }
}

// Registries say "unknown" of a private repository's manifests too, so only a list of its tags shows that it is open.
void Registry::require_readable(const Error& absence) const {
  try {
    session_.request({.url = url_ + "/tags/list?n=1", .limit = kManifestLimit}, "such repository", send_whole);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::absent) throw;
    throw Error(fmt::format("{}, and shows no such repository; {}", absence.what(), how_to_log_in(url_)),
                Error::Kind::refused);
  }
}

std::string Registry::manifest(const std::string& version) const {
  auto response = ask_for_manifest(version, "GET");
  refuse_sign_in_page(url_, response.body);
  const std::string promised = is_sha256_digest(version) ? version : response.header("docker-content-digest");
  // The digest of a schema 1 manifest leaves out its signatures; the parser refuses it with a better message.
  const bool signed_form = !is_sha256_digest(version) && contains(response.header("content-type"), "prettyjws");
  if (is_sha256_digest(promised) && !signed_form && promised != "sha256:" + sha256_hex(response.body)) {
    throw Error("the manifest that the registry sent does not match its digest " + promised);
  }
  return std::move(response.body);
}

std::string Registry::digest_of(const std::string& tag) const {
  return ask_for_manifest(tag, "HEAD").header("docker-content-digest");
}

void Registry::blob(const BlobDescriptor& blob, const Sink& sink) const {
  Sha256 hash;
  std::uint64_t received = 0;
  const Sink take = [&](std::string_view piece) {
    received += piece.size();
    if (received > blob.size) {
      throw Error(fmt::format("it is longer than the {} bytes that its manifest gives", blob.size));
    }
    hash.update(piece);
    sink(piece);
  };
  // A token can expire during a long download, whose rest is then asked for with the next.
  const HttpReceiver receiver{take};
  Resumption joined(receiver);
  const auto stream = [&](const Http& http, HttpRequest request) {
    request.range = joined.rest();
    return http.stream(std::move(request), joined.receiver());
  };
  try {
    session_.request({.url = url_ + "/blobs/" + blob.digest}, "such blob in " + repository_, stream);
  } catch (const Error& error) {
    // A manifest names it, so the registry is at fault.
    if (error.kind() == Error::Kind::absent) throw Error(error.what(), Error::Kind::unavailable);
    throw;
  }
  if (received < blob.size) {
    throw Error(fmt::format("it ends after {} of {} bytes", received, blob.size), Error::Kind::unavailable);
  }
  if ("sha256:" + hash.hex() != blob.digest) throw Error("its bytes do not match its digest");
}

std::vector<std::string> Registry::tags() const {
  std::set<std::string> tags;
  std::set<std::string> pages;
  for (std::string page = url_ + "/tags/list?n=1000"; !page.empty() && pages.insert(page).second;) {
    if (pages.size() > kMostTagPages || tags.size() > kMostTags) {
      throw Error(fmt::format("its tags are past the limit of {} pages or {} tags", kMostTagPages, kMostTags),
                  Error::Kind::limit);
    }
    if (parse_url(page).origin() != parse_url(url_).origin()) throw Error("its list of tags leads to another host");
    const auto response =
        session_.request({.url = page, .limit = kManifestLimit}, "repository " + repository_, send_whole);
    const auto body = nlohmann::json::parse(response.body, nullptr, false);
    if (!body.contains("tags")) throw Error(display_url(page) + " is no list of tags");
    for (const auto& tag : body["tags"]) {
      if (tag.is_string()) tags.insert(tag.get<std::string>());
    }
    page = response.next_page();
  }
  return {tags.begin(), tags.end()};
}

}  // namespace abibot
