#include "bot/sources/oci/image_name.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/image/manifest.hpp"

namespace abibot {
namespace {

constexpr std::size_t kLongestTag = 128;
constexpr std::size_t kLongestRepository = 255;

bool is_made_of(std::string_view text, std::string_view punctuation) {
  const auto allowed = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || punctuation.find(c) != std::string_view::npos;
  };
  return !text.empty() && std::ranges::all_of(text, allowed);
}

bool is_repository_part(std::string_view part) {
  return is_made_of(part, "._-") && is_made_of(part.substr(0, 1), "") && lower(part) == part;
}

}  // namespace

std::string registry_name(std::string_view address) {
  if (const auto scheme = address.find("://"); scheme != std::string_view::npos) address.remove_prefix(scheme + 3);
  const std::string host = lower(address.substr(0, address.find('/')));
  const bool hub = has(std::array{"index.docker.io", "registry-1.docker.io", "registry.hub.docker.com"}, host);
  return hub ? std::string(kDockerHub) : host;
}

ImageName parse_image_name(std::string_view reference) {
  const auto invalid = [](const std::string& cause) { return Error("not a valid image reference: " + cause); };
  ImageName name{std::string(kDockerHub), {}, "latest"};
  const auto at = reference.find('@');
  auto path = reference.substr(0, at);
  if (const auto colon = path.find(':', path.rfind('/') + 1); colon != std::string_view::npos) {
    name.version = path.substr(colon + 1);
    path = path.substr(0, colon);
  }
  if (!is_made_of(name.version, "._-") || name.version.size() > kLongestTag || name.version.find_first_of(".-") == 0) {
    throw invalid("a tag has at most 128 letters, digits, `_`, `.` and `-`, and does not start with the last two");
  }
  if (at != std::string_view::npos) {
    name.version = reference.substr(at + 1);
    if (!is_sha256_digest(name.version)) throw invalid("a digest is `sha256:` and 64 hex digits");
  }

  const auto first = path.substr(0, path.find('/'));
  if (first != path && (first.find_first_of(".:") != std::string_view::npos || first == "localhost")) {
    if (!is_made_of(first, ".-:[]")) throw invalid(code(shorten(first, 100)) + " is no host");
    name.registry = registry_name(first);
    path.remove_prefix(first.size() + 1);
  }
  if (path.size() > kLongestRepository || !std::ranges::all_of(split(path, '/'), is_repository_part)) {
    throw invalid("a repository has at most 255 lower-case letters, digits and separators");
  }
  name.repository = (name.registry == kDockerHub && !contains(path, "/") ? "library/" : "") + std::string(path);
  return name;
}

}  // namespace abibot
