#pragma once

#include <functional>
#include <optional>
#include <string>

#include "abibot/header_changes.hpp"
#include "abibot/headers.hpp"
#include "abibot/package.hpp"
#include "bot/sources/sdk/upstream.hpp"

namespace abibot {

struct Image;

struct SdkHeaders {
  HeaderSource source;
  HeaderOptions options;
};

/// One copy of a library's headers, as one platform sees them: a commit, or what a package holds.
struct Sdk {
  const Library* library = nullptr;
  std::string platform;
  /// For messages: a ref, with a commit id shortened, or a release or an image's reference.
  std::string label;
  /// Its release; empty if that is not known.
  std::string version;
  /// A sentence on where the headers come from.
  std::string evidence;
  /// Set if they are a commit's.
  std::optional<Checkout> checkout;
  /// Of a package: names its headers and libraries in cache keys.
  std::string key;
  /// Both may throw Error. `exports` is null without the library's binaries.
  std::function<SdkHeaders()> headers;
  std::function<ByName<Export>()> exports;
};

Sdk sdk_at(const Library& library, const Checkout& checkout, const std::string& platform);

/// Downloads the archive. Throws Error, also if it holds no headers of the library.
Sdk sdk_in_archive(const Sources& sources, const Library& library, const std::string& url, const std::string& version,
                   const std::string& platform);

/// Each gives nothing if there are no headers of the library, and may throw Error.
std::optional<Sdk> sdk_in_wheel(const Library& library, const Package& wheel, const std::string& platform);
std::optional<Sdk> sdk_in_image(const Library& library, const Image& image, const std::string& reference,
                                const std::string& platform);

}  // namespace abibot
