// The functions of glibc 2.35 and 2.36 that Debian 12's libraries call. With these the archive and the wheel run
// on 2.34.

#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <span>

#include <dlfcn.h>
#include <link.h>
#include <sys/random.h>

namespace {

struct FrameSearch {
  std::uintptr_t address = 0;
  void* frames = nullptr;
};

int search_object(dl_phdr_info* object, std::size_t /*size*/, void* data) noexcept {
  auto& search = *static_cast<FrameSearch*>(data);
  bool holds_address = false;
  search.frames = nullptr;
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && search.address - start < segment.p_memsz) holds_address = true;
    if (segment.p_type == PT_GNU_EH_FRAME) search.frames = std::bit_cast<void*>(start);
  }
  return holds_address ? 1 : 0;
}

}  // namespace

// Only libgcc calls this, to unwind an exception, and it reads no field but the table of frames.
extern "C" int _dl_find_object(void* address, dl_find_object* result) noexcept {
  FrameSearch search{std::bit_cast<std::uintptr_t>(address)};
  if (dl_iterate_phdr(search_object, &search) == 0) return -1;
  *result = {.dlfo_eh_frame = search.frames};
  return 0;
}

extern "C" void arc4random_buf(void* buffer, std::size_t size) noexcept {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = getrandom(static_cast<char*>(buffer) + done, size - done, 0);
    // The function has no way to fail, and its callers must not go on with bytes that are not random.
    if (count < 0 && errno != EINTR) std::abort();
    if (count > 0) done += count;
  }
}

extern "C" std::uint32_t arc4random() noexcept {
  std::uint32_t value = 0;
  arc4random_buf(&value, sizeof value);
  return value;
}
