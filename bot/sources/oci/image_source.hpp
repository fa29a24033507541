#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "analyzers/image/image.hpp"
#include "bot/sources/sources.hpp"

namespace abibot {

/// Images from OCI registries. It asks for each tag and reads each layer once, and is safe for several threads.
///
/// A reference is what `docker run` takes, and a platform is `x86_64` or `aarch64`. Every function throws an Error
/// that gives the cause; the caller names the image. It is `absent` only if a readable repository lacks the tag or
/// digest. Offline, the cache answers with what a tag last meant.
class ImageSource {
 public:
  /// `sources` must outlive this and every Image that it gives.
  explicit ImageSource(const Sources& sources);

  std::shared_ptr<const Image> read(const std::string& reference, const std::string& platform = "x86_64") const;
  /// The size of the layers that `read` would have to download. Costs the manifest only.
  std::uint64_t bytes_to_read(const std::string& reference, const std::string& platform = "x86_64") const;

  /// When the image was built, in seconds since 1970; 0 if it does not say. Reads no layer.
  std::int64_t created(const std::string& reference, const std::string& platform = "x86_64") const;
  /// Every tag of a repository such as `ubuntu` or `registry.example/team/app`.
  std::vector<std::string> tags(const std::string& repository) const;

  const Sources& sources() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace abibot
