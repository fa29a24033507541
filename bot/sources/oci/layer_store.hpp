#pragma once

#include <cstdint>
#include <string>

#include "analyzers/base/system/files.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/system/slots.hpp"
#include "analyzers/image/layer.hpp"
#include "bot/sources/oci/registry.hpp"

namespace abibot {

/// The facts of layers: from the cache, or else streamed from a registry through a child. Nothing is cached before
/// the layer's digest is verified. Safe for several threads; an Error names the layer.
class LayerStore {
 public:
  /// How many layers are read at once, whatever the number of images. It bounds the memory.
  static constexpr std::size_t kReaders = 3;

  explicit LayerStore(const Sources& sources) : sources_(sources) {}

  /// Names a layer's facts.
  static std::string key(const BlobDescriptor& blob);

  bool is_cached(const BlobDescriptor& blob) const;
  Layer layer(const Registry& registry, const BlobDescriptor& blob) const;
  /// Reads the layer again if the cache has lost the bundle.
  std::string bundle(const Registry& registry, const BlobDescriptor& blob, std::uint32_t index) const;

 private:
  /// A layer that this process has read. It serves even when the cache cannot be written.
  struct Downloaded {
    std::string index;
    std::vector<std::uint64_t> sizes;
    Descriptor bundles;

    std::string bundle(std::size_t number) const;
  };

  const Downloaded& downloaded(const Registry& registry, const BlobDescriptor& blob) const;
  Downloaded download(const Registry& registry, const BlobDescriptor& blob) const;

  const Sources& sources_;
  Memo<Downloaded> downloaded_;
  /// The one file on which the children take turns to spool.
  Memo<Descriptor> turn_;
  Slots readers_{kReaders};
};

}  // namespace abibot
