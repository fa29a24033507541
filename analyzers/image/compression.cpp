#include "analyzers/image/compression.hpp"

#include <cstring>
#include <memory>

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "abibot/error.hpp"

namespace abibot {
namespace {

constexpr std::size_t kCompressedBuffer = std::size_t{512} << 10;
/// ISA-L needs a gzip header in one piece.
constexpr std::size_t kLongestGzipHeader = std::size_t{128} << 10;
constexpr std::uint64_t kLargestFacts = std::uint64_t{1} << 30;

class Decompressor {
 public:
  explicit Decompressor(Reader stream) : stream_(std::move(stream)) {
    refill(kLongestGzipHeader);
    const bool skippable_frame =
        input_.size() > 3 && (input_[0] & 0xF0) == 0x50 && input_.substr(1, 3) == "\x2A\x4D\x18";
    if (input_.starts_with("\x1F\x8B")) {
      gzip_ = std::make_unique<inflate_state>();
    } else if (input_.starts_with("\x28\xB5\x2F\xFD") || skippable_frame) {
      zstd_.reset(ZSTD_createDStream());
      if (!zstd_) throw std::bad_alloc();
    }
  }

  std::size_t read(std::span<char> buffer) {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
      refill(gzip_ && !in_frame_ ? kLongestGzipHeader : 1);
      const bool ended = input_.empty();
      if (ended && !in_frame_) break;
      const auto rest = buffer.subspan(filled);
      const auto size = gzip_ ? inflate(rest) : zstd_ ? unzstd(rest) : copy(rest);
      if (ended && in_frame_ && size == 0) throw Error("its compressed stream is cut short");
      filled += size;
    }
    return filled;
  }

 private:
  /// Makes `least` bytes available, unless the stream ends first.
  void refill(std::size_t least) {
    if (input_.size() >= least || !stream_) return;
    std::size_t size = input_.size();
    if (size > 0) std::memmove(buffer_.data(), input_.data(), input_.size());
    while (stream_ && size < least) {
      const auto got = stream_(std::span(buffer_).subspan(size));
      if (got == 0) stream_ = nullptr;
      size += got;
    }
    input_ = {buffer_.data(), size};
  }

  std::size_t copy(std::span<char> output) {
    const auto size = input_.copy(output.data(), output.size());
    input_.remove_prefix(size);
    return size;
  }

  std::size_t inflate(std::span<char> output) {
    if (!in_frame_) {
      isal_inflate_init(gzip_.get());
      gzip_->crc_flag = ISAL_GZIP;
    }
    gzip_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input_.data()));
    gzip_->avail_in = input_.size();
    gzip_->next_out = reinterpret_cast<std::uint8_t*>(output.data());
    gzip_->avail_out = output.size();
    if (isal_inflate(gzip_.get()) < 0) throw Error("its gzip stream is corrupt");
    input_.remove_prefix(input_.size() - gzip_->avail_in);
    in_frame_ = gzip_->block_state != ISAL_BLOCK_FINISH;
    return output.size() - gzip_->avail_out;
  }

  std::size_t unzstd(std::span<char> output) {
    ZSTD_inBuffer from{input_.data(), input_.size(), 0};
    ZSTD_outBuffer into{output.data(), output.size(), 0};
    const auto result = ZSTD_decompressStream(zstd_.get(), &into, &from);
    if (ZSTD_isError(result) != 0) throw Error(std::string("its zstd stream is corrupt: ") + ZSTD_getErrorName(result));
    input_.remove_prefix(from.pos);
    in_frame_ = result != 0;
    return into.pos;
  }

  Reader stream_;
  std::string buffer_ = std::string(kCompressedBuffer, '\0');
  std::string_view input_;
  bool in_frame_ = false;
  std::unique_ptr<inflate_state> gzip_;
  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> zstd_{nullptr, ZSTD_freeDStream};
};

}  // namespace

Reader decompressing(Reader stream) {
  return [state = std::make_shared<Decompressor>(std::move(stream))](std::span<char> buffer) {
    return state->read(buffer);
  };
}

std::string compress_facts(std::string_view bytes) {
  std::string compressed(ZSTD_compressBound(bytes.size()), '\0');
  const auto size = ZSTD_compress(compressed.data(), compressed.size(), bytes.data(), bytes.size(), -1);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return compressed.substr(0, size);
}

std::string expand_facts(std::string_view compressed) {
  const auto size = ZSTD_getFrameContentSize(compressed.data(), compressed.size());
  std::string bytes(size <= kLargestFacts ? size : 0, '\0');
  if (size > kLargestFacts || ZSTD_decompress(bytes.data(), size, compressed.data(), compressed.size()) != size) {
    throw Error("damaged internal data: a layer's facts do not decompress");
  }
  return bytes;
}

}  // namespace abibot
