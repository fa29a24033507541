#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "abibot/bytes.hpp"
#include "abibot/error.hpp"

// A layer is read once, into a small index and a series of bundles. The bundles hold what is large and seldom needed,
// such as symbol tables, and are loaded one at a time.

namespace abibot {

/// Goes into the cache keys of layers and bundles. Raise it when they or their reader change.
inline constexpr int kLayerFactsVersion = 3;

/// A part of an expanded bundle.
struct Extent {
  std::uint32_t bundle = 0;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;

  void serialize(auto& archive) { archive(bundle, offset, size); }
};

/// What is kept of one member of a layer.
struct LayerFile {
  enum class Kind : std::uint8_t {
    folder,
    plain,      ///< Of no interest, except that it replaces what was at its path.
    link,       ///< `text` is the target as written.
    hard_link,  ///< `text` is the target's path.
    elf,        ///< `extent` holds its ElfFacts. Of glibc, `text` is the release.
    stored,     ///< `extent` holds its bytes.
    text,       ///< `text` is what `digest_of` made of it.
    broken,     ///< `text` says why it could not be read.
  };

  Kind kind = Kind::plain;
  std::string text;
  std::uint64_t size = 0;
  Extent extent;
  /// It is `broken` because it is past a limit.
  bool past_limit = false;

  /// Why a `broken` one could not be read.
  Error problem() const { return Error(text, past_limit ? Error::Kind::limit : Error::Kind::input); }
  void serialize(auto& archive) { archive(kind, text, size, extent, past_limit); }
};

struct Layer {
  /// The paths that it deletes from the layers below. One that ends in `/`, or is empty, keeps the folder itself.
  std::vector<std::string> whiteouts;
  /// Its members in order, compressed a few thousand at a time; see `for_each_file`.
  std::vector<std::string> batches;
  /// The compressed size of each bundle.
  std::vector<std::uint64_t> bundles;

  void serialize(auto& archive) { archive(whiteouts, batches, bundles); }
};

struct LayerLimits {
  std::uint64_t unpacked_bytes = std::uint64_t{256} << 30;
  std::uint64_t members = 5'000'000;
  /// A larger ELF file is recorded as broken.
  std::uint64_t elf_bytes = std::uint64_t{16} << 30;

  void serialize(auto& archive) { archive(unpacked_bytes, members, elf_bytes); }
};

/// Reads a tar stream, plain or compressed, to its end, and sends the bundles to `bundles` one after the other. Nothing
/// is unpacked, but an ELF file that is too large for memory is spooled to a nameless file. Processes that share the
/// open file `turn` spool their largest files one at a time.
///
/// Parses in the calling process. Throws an Error that gives the cause, but does not name the layer.
Layer read_layer(const Reader& stream, const Sink& bundles, const LayerLimits& limits = {}, int turn = -1);

/// Paths are normalised, without a leading `/`.
void for_each_file(const Layer& layer, const std::function<void(const std::string& path, LayerFile& file)>& visit);

}  // namespace abibot
