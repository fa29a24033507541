#include "bot/sources/sdk/crate_archive.hpp"

#include <memory>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include "abibot/binding.hpp"
#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

FileTree unpack_crate(std::string_view bytes) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  const auto damaged = [&] {
    const char* cause = archive_error_string(reader.get());
    return Error(fmt::format("the crate's archive is damaged: {}", cause != nullptr ? cause : "it ends early"));
  };
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_tar(reader.get());
  if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) throw damaged();

  FileTree files;
  std::uint64_t total = 0;
  archive_entry* entry = nullptr;
  for (int result = 0; (result = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    if (result < ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr) throw damaged();
    const auto size = static_cast<std::uint64_t>(archive_entry_size(entry));
    if (size > kUnpackedCrateLimit - total) {
      throw Error(fmt::format("the crate unpacks to more than the limit of {} MB", kUnpackedCrateLimit >> 20),
                  Error::Kind::limit);
    }
    total += size;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) continue;
    const std::string_view name = archive_entry_pathname(entry);
    const auto path = name.starts_with('/') ? std::nullopt : resolve_path("", name.substr(name.find('/') + 1));
    if (!path) throw Error("the crate's archive has a path that leaves it: " + code(name));
    if (!is_binding_source(*path)) continue;
    auto& content = files[*path] = std::string(size, '\0');
    if (archive_read_data(reader.get(), content.data(), size) != static_cast<la_ssize_t>(size)) throw damaged();
  }
  return files;
}

}  // namespace abibot
