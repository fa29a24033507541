#include "bot/sources/oci/image_source.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/image/inventory.hpp"
#include "bot/sources/oci/layer_store.hpp"

namespace abibot {
namespace {

constexpr int kDeepestIndex = 4;
/// Starts the cache keys of tags, manifests and configurations.
constexpr std::string_view kImageDocuments = "image/1/";

/// A reference, followed to the one image for a platform.
struct ResolvedImage {
  std::shared_ptr<const Registry> registry;
  std::string digest;
  Manifest manifest;
  ImageConfig config;
};

std::string document_key(std::string_view name) {
  return std::string(kImageDocuments).append(name);
}

Error no_image_for(const std::string& platform, const std::vector<std::string>& offered) {
  return Error(
      fmt::format("it has no image for {}{}", platform, offered.empty() ? "" : ", only " + prose_list(offered)),
      Error::Kind::opaque);
}

/// The first entry for the platform, else the first that names none, as a nested index does.
const BlobDescriptor& entry_for(const Manifest& index, const std::string& platform) {
  for (const std::string& wanted : {platform, std::string()}) {
    const auto entry = std::ranges::find(index.manifests, wanted, &BlobDescriptor::platform);
    if (entry != index.manifests.end()) return *entry;
  }
  std::vector<std::string> offered;
  for (const auto& entry : index.manifests) {
    if (entry.platform != "unknown/unknown" && offered.size() < 100) add_once(offered, entry.platform);
  }
  throw no_image_for(platform, offered);
}

/// Each layer once, the largest first, so that no large one is left to be read alone at the end.
std::vector<BlobDescriptor> distinct_layers(const Manifest& manifest) {
  auto layers = manifest.layers;
  std::ranges::sort(layers, std::greater(),
                    [](const BlobDescriptor& blob) { return std::tie(blob.size, blob.digest); });
  layers.erase(std::ranges::unique(layers, {}, &BlobDescriptor::digest).begin(), layers.end());
  return layers;
}

}  // namespace

struct ImageSource::State {
  explicit State(const Sources& given) : sources(given), layers(std::make_shared<LayerStore>(given)) {}

  std::shared_ptr<const Registry> registry_of(const ImageName& name) const {
    return registries.get(name.registry + "/" + name.repository,
                          [&] { return std::make_shared<Registry>(sources, name); });
  }

  std::string digest_of(const Registry& registry, const ImageName& name) const {
    if (name.has_digest()) return name.version;
    const auto key = document_key(registry.url() + ":" + name.version);
    const auto last = sources.cache.get(key);
    if (last && (sources.settings.offline || registry.digest_of(name.version) == *last)) return *last;
    const std::string bytes = registry.manifest(name.version);
    std::string digest = "sha256:" + sha256_hex(bytes);
    sources.cache.put(document_key(digest), run_task({.name = "image_manifest", .request = bytes}));
    sources.cache.put(key, digest);
    return digest;
  }

  Manifest manifest_of(const Registry& registry, const std::string& digest) const {
    return decode<Manifest>(sources.cache.remember_bytes(document_key(digest), [&] {
      return run_task({.name = "image_manifest", .request = registry.manifest(digest)});
    }));
  }

  /// One that an index names, so that the registry is at fault if it lacks it.
  Manifest listed_manifest(const Registry& registry, const std::string& digest) const {
    try {
      return manifest_of(registry, digest);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::absent) throw Error(error.what(), Error::Kind::unavailable);
      throw;
    }
  }

  ImageConfig config_of(const Registry& registry, const BlobDescriptor& blob) const {
    if (blob.size > kManifestLimit) {
      throw Error(fmt::format("its configuration is larger than the limit of {} bytes", kManifestLimit),
                  Error::Kind::limit);
    }
    return decode<ImageConfig>(sources.cache.remember_bytes(document_key("config/" + blob.digest), [&] {
      Task task{.name = "image_config"};
      try {
        registry.blob(blob, [&](std::string_view piece) { task.request += piece; });
      } catch (const Error& error) {
        throw Error(fmt::format("configuration {}: {}", blob.digest, error.what()), error.kind());
      }
      return run_task(task);
    }));
  }

  const ResolvedImage& resolve(const std::string& reference, const std::string& machine) const {
    const ImageName name = parse_image_name(reference);
    return resolved.get(name.full() + " " + machine, [&] {
      const std::string platform = oci_platform(machine);
      ResolvedImage image{registry_of(name)};
      image.digest = digests.get(name.full(), [&] { return digest_of(*image.registry, name); });
      image.manifest = manifest_of(*image.registry, image.digest);
      for (int depth = 0; image.manifest.is_index(); ++depth) {
        if (depth == kDeepestIndex)
          throw Error(fmt::format("its indexes nest deeper than the limit of {}", depth), Error::Kind::limit);
        image.manifest = listed_manifest(*image.registry, entry_for(image.manifest, platform).digest);
      }
      image.config = config_of(*image.registry, image.manifest.config);
      if (!image.config.platform.empty() && image.config.platform != platform) {
        throw no_image_for(platform, {image.config.platform});
      }
      return image;
    });
  }

  std::shared_ptr<const ImageContents> stack(const ResolvedImage& image) const {
    const auto blobs = distinct_layers(image.manifest);
    std::map<std::string, Layer> facts;
    for (const auto& blob : blobs) facts[blob.digest];
    const auto read = [&](std::size_t i) { facts.at(blobs[i].digest) = layers->layer(*image.registry, blobs[i]); };
    parallel_for(blobs.size(), read, LayerStore::kReaders);

    auto contents = std::make_shared<ImageContents>();
    for (const auto& blob : image.manifest.layers) {
      contents->tree.add(facts.at(blob.digest));
      contents->layer_keys.push_back(LayerStore::key(blob));
    }
    contents->bundle = [store = layers, image](std::size_t layer, std::uint32_t bundle) {
      return store->bundle(*image.registry, image.manifest.layers.at(layer), bundle);
    };
    contents->folder = [&cache = sources.cache](const std::string& key) { return cache.folder(key); };
    return contents;
  }

  const Sources& sources;
  std::shared_ptr<const LayerStore> layers;
  Memo<std::shared_ptr<const Registry>> registries;
  Memo<std::string> digests;
  Memo<ResolvedImage> resolved;
  Memo<std::shared_ptr<const Image>> images;
};

ImageSource::ImageSource(const Sources& sources) : state_(std::make_shared<State>(sources)) {}

const Sources& ImageSource::sources() const {
  return state_->sources;
}

std::shared_ptr<const Image> ImageSource::read(const std::string& reference, const std::string& platform) const {
  const ResolvedImage& resolved = state_->resolve(reference, platform);
  return state_->images.get(resolved.digest + " " + platform, [&] {
    auto image = std::make_shared<Image>(take_inventory(state_->stack(resolved), resolved.config.env, platform));
    image->digest = resolved.digest;
    image->offline = sources().settings.offline;
    return image;
  });
}

std::uint64_t ImageSource::bytes_to_read(const std::string& reference, const std::string& platform) const {
  std::uint64_t bytes = 0;
  for (const auto& blob : distinct_layers(state_->resolve(reference, platform).manifest)) {
    if (!state_->layers->is_cached(blob)) bytes += blob.size;
  }
  return bytes;
}

std::int64_t ImageSource::created(const std::string& reference, const std::string& platform) const {
  return state_->resolve(reference, platform).config.created;
}

std::vector<std::string> ImageSource::tags(const std::string& repository) const {
  const auto registry = state_->registry_of(parse_image_name(repository));
  const auto key = document_key(registry->url() + "/tags");
  if (const auto last = sources().settings.offline ? sources().cache.get(key) : std::nullopt) {
    return decode<std::vector<std::string>>(*last);
  }
  auto tags = registry->tags();
  sources().cache.put(key, encode(tags));
  return tags;
}

}  // namespace abibot
