#include "bot/sources/oci/layer_store.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "abibot/elf.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"

namespace abibot {
namespace {

constexpr Limits kLayerReaderLimits{.time = std::chrono::hours(1), .memory_mb = 1024};
/// Real layers unpack to between two and four times their size.
constexpr std::uint64_t kMostUnpackingRatio = 100;
constexpr std::uint64_t kLeastUnpackedLimit = std::uint64_t{8} << 30;

LayerLimits limits_for(const BlobDescriptor& blob) {
  LayerLimits limits;
  const auto plausible = std::min(blob.size, limits.unpacked_bytes) * kMostUnpackingRatio;
  limits.unpacked_bytes = std::clamp(plausible, kLeastUnpackedLimit, limits.unpacked_bytes);
  return limits;
}

std::string bundle_key(const BlobDescriptor& blob, std::size_t index) {
  return fmt::format("{}/{}", LayerStore::key(blob), index);
}

}  // namespace

std::string LayerStore::key(const BlobDescriptor& blob) {
  return fmt::format("layer/{}.{}/{}", kLayerFactsVersion, kElfFactsVersion, blob.digest);
}

bool LayerStore::is_cached(const BlobDescriptor& blob) const {
  return sources_.cache.get(key(blob)).has_value();
}

Layer LayerStore::layer(const Registry& registry, const BlobDescriptor& blob) const {
  return decode<Layer>(sources_.cache.remember_bytes(key(blob), [&] { return downloaded(registry, blob).index; }));
}

std::string LayerStore::bundle(const Registry& registry, const BlobDescriptor& blob, std::uint32_t index) const {
  if (auto bytes = sources_.cache.get(bundle_key(blob, index))) return *std::move(bytes);
  return downloaded(registry, blob).bundle(index);
}

std::string LayerStore::Downloaded::bundle(std::size_t number) const {
  if (number >= sizes.size()) throw Error("damaged internal data: a layer lacks a bundle");
  const auto offset = std::accumulate(sizes.data(), &sizes[number], std::uint64_t{0});
  std::string bytes;
  drain(range_reader(bundles.get())({offset, sizes[number]}), [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

const LayerStore::Downloaded& LayerStore::downloaded(const Registry& registry, const BlobDescriptor& blob) const {
  return downloaded_.get(registry.url() + "@" + blob.digest, [&] {
    try {
      return download(registry, blob);
    } catch (const Error& error) {
      const bool broken = error.kind() == Error::Kind::input;
      throw Error(fmt::format("layer {}{}: {}", blob.digest, broken ? " is broken" : "", error.what()), error.kind());
    }
  });
}

LayerStore::Downloaded LayerStore::download(const Registry& registry, const BlobDescriptor& blob) const {
  sources_.http.require_allowed(registry.url());
  const Slots::Turn turn(readers_);

  Downloaded result{.bundles = open_spool()};
  bool verified = false;
  Task task{.name = "image_layer", .request = encode(limits_for(blob)), .limits = kLayerReaderLimits};
  task.files = {result.bundles.get(), turn_.get({}, open_spool).get()};
  task.stop = sources_.settings.stop;
  task.serve = [&](ByteRange /*whole*/, const Sink& sink) {
    registry.blob(blob, sink);
    verified = true;
  };
  result.index = run_task(task);
  if (!verified) throw Error("it was not read to its end");

  result.sizes = decode<Layer>(result.index).bundles;
  for (std::size_t i = 0; i < result.sizes.size(); ++i) sources_.cache.put(bundle_key(blob, i), result.bundle(i));
  if (result.sizes.empty()) result.bundles = Descriptor();
  return result;
}

}  // namespace abibot
