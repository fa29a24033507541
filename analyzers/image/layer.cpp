#include "analyzers/image/layer.hpp"

#include <climits>
#include <tuple>

#include <fmt/format.h>
#include <unistd.h>

#include "abibot/elf.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/elf/spool.hpp"
#include "analyzers/image/compression.hpp"
#include "analyzers/image/file_role.hpp"
#include "analyzers/image/tar_stream.hpp"

namespace abibot {
namespace {

using LayerBatch = std::vector<std::pair<std::string, LayerFile>>;

constexpr std::uint64_t kLargestInMemory = std::uint64_t{16} << 20;
/// Past this size a file is spooled only while no other reader spools such a file.
constexpr std::uint64_t kLargestUnsharedSpool = std::uint64_t{256} << 20;
/// A batch or a bundle ends once it has this many bytes.
constexpr std::size_t kChunkSize = std::size_t{1} << 20;
constexpr std::string_view kWhiteout = ".wh.";
constexpr std::string_view kOpaque = ".wh..wh..opq";

/// Waits for a lock that other processes which inherited the same open file respect.
class SpoolTurn {
 public:
  explicit SpoolTurn(int file) : file_(file) {
    if (file_ >= 0) std::ignore = TEMP_FAILURE_RETRY(lockf(file_, F_LOCK, 0));
  }
  SpoolTurn(const SpoolTurn&) = delete;
  SpoolTurn& operator=(const SpoolTurn&) = delete;
  ~SpoolTurn() {
    if (file_ >= 0) std::ignore = lockf(file_, F_ULOCK, 0);
  }

 private:
  int file_;
};

std::string member_path(std::string_view written) {
  if (written.size() >= PATH_MAX)
    throw Error(fmt::format("a path in it is longer than the limit of {}", PATH_MAX), Error::Kind::limit);
  auto path = resolve_path({}, written);
  if (!path) throw Error(fmt::format("its member {} lies outside the image's root", code(shorten(written, 200))));
  return *std::move(path);
}

/// A file that cannot be understood costs only itself. `read` must not touch the stream, whose faults are fatal.
LayerFile or_broken(const std::function<LayerFile()>& read) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.out_of_reach()) throw;
    return {.kind = LayerFile::Kind::broken, .text = error.what(), .past_limit = error.kind() == Error::Kind::limit};
  }
}

LayerFile too_large(std::uint64_t limit) {
  return {.kind = LayerFile::Kind::broken,
          .text = fmt::format("it is larger than the limit of {} bytes", limit),
          .past_limit = true};
}

class LayerReader {
 public:
  LayerReader(const Reader& stream, const Sink& bundles, const LayerLimits& limits, int turn)
      : tar_(decompressing(stream), limits.unpacked_bytes), bundles_(bundles), limits_(limits), turn_(turn) {}

  Layer read() && {
    for (std::uint64_t count = 1; const auto member = tar_.next_member(); ++count) {
      if (count > limits_.members)
        throw Error(fmt::format("it has more than the limit of {} members", limits_.members), Error::Kind::limit);
      std::string path = member_path(member->path);
      const auto name = base_name(path);
      if (name.starts_with(kWhiteout)) {
        const auto deleted = name == kOpaque ? std::string_view() : name.substr(kWhiteout.size());
        if (name != kWhiteout) layer_.whiteouts.push_back(path.substr(0, path.size() - name.size()).append(deleted));
      } else if (!path.empty()) {
        LayerFile file = read_member(path, *member);
        file.size = member->size;
        batch_size_ += path.size() + file.text.size() + sizeof file;
        batch_.emplace_back(std::move(path), std::move(file));
        if (batch_size_ >= kChunkSize) end_batch();
      }
    }
    end_batch();
    if (!bundle_.empty()) end_bundle();
    return std::move(layer_);
  }

 private:
  LayerFile read_member(const std::string& path, const TarMember& member) {
    switch (member.type) {
      case TarMember::Type::folder:
        return {LayerFile::Kind::folder};
      case TarMember::Type::link:
        return {LayerFile::Kind::link, member.target.substr(0, PATH_MAX)};
      case TarMember::Type::hard_link:
        return {LayerFile::Kind::hard_link, member_path(member.target)};
      case TarMember::Type::other:
        return {};
      case TarMember::Type::file:
        break;
    }
    const auto first = tar_.next_block();
    if (first && first->offset == 0 && is_wanted_elf(path, first->bytes)) return read_binary(*first, member.size);
    const ImageFileRole role = role_of(path);
    if (role == ImageFileRole::none) return {};
    if (member.size > kLargestInMemory) return too_large(kLargestInMemory);
    const auto bytes = load(first, member.size);
    if (role == ImageFileRole::source) return {.kind = LayerFile::Kind::stored, .extent = store(bytes)};
    return or_broken([&] { return LayerFile{LayerFile::Kind::text, digest_of(role, bytes)}; });
  }

  LayerFile read_binary(const TarBlock& first, std::uint64_t size) {
    if (size > limits_.elf_bytes) return too_large(limits_.elf_bytes);
    if (size <= kLargestInMemory) {
      const auto bytes = load(first, size);
      return or_broken([&] {
        const ElfFacts facts = read_elf(bytes);
        return keep(facts, facts.soname == "libc.so.6" ? glibc_release(bytes) : "");
      });
    }
    const SpoolTurn turn(size > kLargestUnsharedSpool ? turn_ : -1);
    ElfSpool spool(size);
    for (std::optional block = first; block; block = tar_.next_block()) spool.write(block->offset, block->bytes);
    return or_broken([&] { return keep(spool.read(), {}); });
  }

  LayerFile keep(const ElfFacts& facts, std::string release) {
    return {.kind = LayerFile::Kind::elf, .text = std::move(release), .extent = store(encode(facts))};
  }

  std::string_view load(std::optional<TarBlock> block, std::uint64_t size) {
    contents_.clear();
    for (; block && block->offset <= size; block = tar_.next_block()) {
      contents_.resize(block->offset);
      contents_.append(block->bytes);
    }
    contents_.resize(size);
    return contents_;
  }

  Extent store(std::string_view bytes) {
    if (bytes.empty()) return {};
    const Extent extent{static_cast<std::uint32_t>(layer_.bundles.size()), static_cast<std::uint32_t>(bundle_.size()),
                        static_cast<std::uint32_t>(bytes.size())};
    bundle_.append(bytes);
    if (bundle_.size() >= kChunkSize) end_bundle();
    return extent;
  }

  void end_bundle() {
    const auto compressed = compress_facts(std::exchange(bundle_, {}));
    bundles_(compressed);
    layer_.bundles.push_back(compressed.size());
  }

  void end_batch() {
    layer_.batches.push_back(compress_facts(encode(batch_)));
    batch_.clear();
    batch_size_ = 0;
  }

  TarStream tar_;
  const Sink& bundles_;
  LayerLimits limits_;
  int turn_;
  Layer layer_;
  LayerBatch batch_;
  std::size_t batch_size_ = 0;
  std::string bundle_;
  std::string contents_;
};

}  // namespace

Layer read_layer(const Reader& stream, const Sink& bundles, const LayerLimits& limits, int turn) {
  return LayerReader(stream, bundles, limits, turn).read();
}

void for_each_file(const Layer& layer, const std::function<void(const std::string& path, LayerFile& file)>& visit) {
  for (const auto& batch : layer.batches) {
    for (auto& [path, file] : decode<LayerBatch>(expand_facts(batch))) visit(path, file);
  }
}

}  // namespace abibot
