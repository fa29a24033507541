#include "bot/sources/python/wheel_store.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analyzers/archive/metadata.hpp"
#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/python/listing.hpp"
#include "bot/sources/python/wheel_package.hpp"
#include "bot/sources/python/wheel_transport.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

std::string wheel_memo_key(const ReleaseFile& wheel) {
  return wheel.address + "#" + join(wheel.hashes, ",");
}

CoreMetadata fetch_metadata_file(const Sources& sources, const ReleaseFile& wheel) {
  const auto fetch = [&] {
    auto url = wheel.address;
    url.insert(std::min(url.find('?'), url.size()), ".metadata");
    const auto response = sources.http.send({.url = url, .limit = kMetadataLimit, .multiplexed = true});
    if (!response.ok()) throw response.error();
    if (!wheel.metadata->empty() && sha256_hex(response.body) != lower(*wheel.metadata)) {
      throw Error(display_url(url) + " does not have its declared hash");
    }
    return sources.parsers.for_server_of(response.url).run({.name = "python_metadata", .request = response.body});
  };
  if (wheel.hashes.empty() && wheel.metadata->empty()) return decode<CoreMetadata>(fetch());
  const auto key = fmt::format("python-metadata/1/{}#{}", wheel_memo_key(wheel), *wheel.metadata);
  return decode<CoreMetadata>(sources.cache.remember_bytes(key, fetch));
}

class FetchedWheels : public WheelStore {
 public:
  explicit FetchedWheels(const Sources& sources) : sources_(sources), listings_(sources) {}

  std::vector<ReleaseFile> files(const PackagePlace& place, const std::string& name) const override {
    if (contains(place.address, "$")) throw Error("its address is only known during the build", Error::Kind::opaque);
    return listings_.files(place, name);
  }

  std::vector<std::string> requires_dist(const ReleaseFile& wheel) const override {
    return requirements_.get(wheel_memo_key(wheel), [&] {
      try {
        // A small wheel costs one request, as its metadata file does, and may well be needed later.
        const bool small = wheel.size > 0 && wheel.size <= kSmallWheel;
        if (wheel.metadata && !small) return fetch_metadata_file(sources_, wheel).requires_dist;
      } catch (const Error&) {
        // The wheel itself holds the same, and is what gets installed.
        return open(wheel)->requires_dist;
      }
      return open(wheel)->requires_dist;
    });
  }

  std::shared_ptr<const Package> open(const ReleaseFile& wheel) const override {
    const auto& whole = opened(wheel);
    return {whole, &whole->package};
  }

  std::string binaries_digest(const ReleaseFile& wheel) const override { return opened(wheel)->binaries_digest; }

 private:
  const std::shared_ptr<const OpenWheel>& opened(const ReleaseFile& file) const {
    return wheels_.get(wheel_memo_key(file),
                       [&] { return std::make_shared<const OpenWheel>(open_wheel(sources_, file)); });
  }

  const Sources& sources_;
  Listings listings_;
  Memo<std::vector<std::string>> requirements_;
  Memo<std::shared_ptr<const OpenWheel>> wheels_;
};

}  // namespace

std::shared_ptr<const WheelStore> open_wheel_store(const Sources& sources) {
  return std::make_shared<FetchedWheels>(sources);
}

}  // namespace abibot
