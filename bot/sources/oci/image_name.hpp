#pragma once

#include <string>
#include <string_view>

namespace abibot {

inline constexpr std::string_view kDockerHub = "docker.io";

/// A reference with Docker's defaults filled in: `ubuntu` is `docker.io/library/ubuntu:latest`.
struct ImageName {
  /// `host` or `host:port`, in lower case.
  std::string registry;
  std::string repository;
  /// The digest if the reference has one, else the tag.
  std::string version;

  bool operator==(const ImageName&) const = default;
  std::string full() const { return registry + "/" + repository + (has_digest() ? "@" : ":") + version; }
  bool has_digest() const { return version.find(':') != std::string::npos; }
};

/// Throws Error if Docker would not take the reference.
ImageName parse_image_name(std::string_view reference);

/// One name for a registry however it is written: without scheme and path, and `docker.io` for each of Docker Hub's.
std::string registry_name(std::string_view address);

}  // namespace abibot
