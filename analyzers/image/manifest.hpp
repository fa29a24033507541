#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// The JSON documents of an image, in their OCI and their Docker forms. The parsers run in the calling process and throw
// an Error that gives the cause.

namespace abibot {

inline constexpr std::size_t kMostLayers = 1024;

struct BlobDescriptor {
  /// `sha256:` and 64 hex digits.
  std::string digest;
  std::uint64_t size = 0;
  /// In an index: `linux/amd64`, or empty if the entry does not say.
  std::string platform;

  void serialize(auto& archive) { archive(digest, size, platform); }
};

/// An index, which has `manifests`, or the manifest of one image, which has the rest.
struct Manifest {
  std::vector<BlobDescriptor> manifests;
  BlobDescriptor config;
  std::vector<BlobDescriptor> layers;

  bool is_index() const { return config.digest.empty(); }
  void serialize(auto& archive) { archive(manifests, config, layers); }
};

struct ImageConfig {
  /// `linux/amd64`, or empty if it does not say.
  std::string platform;
  /// In seconds since 1970; 0 if it does not say.
  std::int64_t created = 0;
  std::map<std::string, std::string> env;

  void serialize(auto& archive) { archive(platform, created, env); }
};

Manifest parse_manifest(std::string_view json);
ImageConfig parse_image_config(std::string_view json);

bool is_sha256_digest(std::string_view text);

/// `linux/amd64` for `x86_64`, and `linux/arm64` for `aarch64`.
std::string oci_platform(std::string_view machine);

}  // namespace abibot
