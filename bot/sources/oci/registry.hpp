#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzers/image/manifest.hpp"
#include "bot/sources/oci/image_name.hpp"
#include "bot/sources/oci/registry_session.hpp"

namespace abibot {

inline constexpr std::uint64_t kManifestLimit = std::uint64_t{16} << 20;

/// The OCI distribution API for one repository, at its mirror if the configuration has one. Safe for several threads.
/// Every function throws an Error that gives the cause.
class Registry {
 public:
  Registry(const Sources& sources, const ImageName& name);

  /// Such as `https://registry-1.docker.io/v2/library/ubuntu`.
  const std::string& url() const { return url_; }

  /// The bytes of an index or manifest, checked against `version` if that is a digest. The Error is `absent`
  /// only if the repository can be read and lacks it.
  std::string manifest(const std::string& version) const;
  /// What a tag stands for, by a request that Docker Hub's rate limit does not count. Empty if it does not say.
  std::string digest_of(const std::string& tag) const;
  /// Streams a blob. It is verified only when this returns.
  void blob(const BlobDescriptor& blob, const Sink& sink) const;
  std::vector<std::string> tags() const;

 private:
  HttpResponse ask_for_manifest(const std::string& version, const std::string& method) const;
  void require_readable(const Error& absence) const;

  std::string url_;
  std::string repository_;
  RegistrySession session_;
};

}  // namespace abibot
