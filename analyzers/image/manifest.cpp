#include "analyzers/image/manifest.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "abibot/error.hpp"
#include "analyzers/base/json/json_fields.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

using nlohmann::json;

json parse_document(std::string_view text, std::string_view what) {
  auto document = json::parse(text, nullptr, false);
  if (!document.is_object()) throw Error(fmt::format("its {} is not a JSON object", what));
  return document;
}

std::string platform_of(const json& object) {
  const auto architecture = text_field(object, "architecture");
  return architecture.empty() ? "" : shorten(text_field(object, "os") + "/" + architecture, 64);
}

BlobDescriptor descriptor_of(const json& object) {
  const auto digest = text_field(object, "digest");
  if (!is_sha256_digest(digest)) {
    throw Error(fmt::format("its manifest names {}, which is no SHA-256 digest", code(shorten(digest, 80))));
  }
  const json& size = field(object, "size");
  if (!size.is_number_unsigned()) throw Error("its manifest gives no size for " + digest);
  return {digest, size.get<std::uint64_t>(), platform_of(field(object, "platform"))};
}

}  // namespace

Manifest parse_manifest(std::string_view text) {
  const json document = parse_document(text, "manifest");
  Manifest manifest;
  if (const json& entries = field(document, "manifests"); entries.is_array()) {
    for (const json& entry : entries) {
      const auto type = text_field(entry, "mediaType");
      const bool known = type.empty() || contains(type, ".manifest.") || contains(type, ".index.");
      if (known && !entry.contains("artifactType")) manifest.manifests.push_back(descriptor_of(entry));
    }
    return manifest;
  }
  if (document.contains("fsLayers")) throw Error("its manifest has the retired schema 1; push the image again");
  const json& layers = field(document, "layers");
  if (!document.contains("config") || !(layers.is_array() || layers.is_null())) {
    throw Error("its manifest lists neither images nor layers");
  }
  if (layers.size() > kMostLayers)
    throw Error(fmt::format("it has more than the limit of {} layers", kMostLayers), Error::Kind::limit);
  manifest.config = descriptor_of(document["config"]);
  for (const json& layer : layers) {
    const auto type = text_field(layer, "mediaType");
    if (type.ends_with("+encrypted")) throw Error("its layers are encrypted");
    if (!type.empty() && !contains(type, ".image.")) {
      throw Error("it is no container image: it has a layer of type " + code(shorten(type, 100)));
    }
    manifest.layers.push_back(descriptor_of(layer));
  }
  return manifest;
}

ImageConfig parse_image_config(std::string_view text) {
  const json document = parse_document(text, "configuration");
  ImageConfig config{platform_of(document), std::max<std::int64_t>(time_field(document, "created"), 0)};
  for (const json& entry : field(document, "config.Env")) {
    const auto setting = entry.is_string() ? entry.get<std::string>() : "";
    if (const auto at = setting.find('='); at != std::string::npos) {
      config.env[setting.substr(0, at)] = setting.substr(at + 1);
    }
  }
  return config;
}

bool is_sha256_digest(std::string_view text) {
  constexpr std::string_view kPrefix = "sha256:";
  return text.starts_with(kPrefix) && text.size() == kPrefix.size() + 64 &&
         text.find_first_not_of("0123456789abcdef", kPrefix.size()) == std::string_view::npos;
}

std::string oci_platform(std::string_view machine) {
  return "linux/" + std::string(machine == "x86_64" ? "amd64" : machine == "aarch64" ? "arm64" : machine);
}

}  // namespace abibot
