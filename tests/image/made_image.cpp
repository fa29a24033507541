#include "tests/image/made_image.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

void write_member(archive* tar, const Member& member) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
  const bool link = member.contents.starts_with("-> ");
  const bool hard_link = member.contents.starts_with("=> ");
  const auto size = link || hard_link ? 0 : member.contents.size();
  archive_entry_set_pathname(entry.get(), member.path.c_str());
  archive_entry_set_filetype(entry.get(), link ? AE_IFLNK : member.path.ends_with('/') ? AE_IFDIR : AE_IFREG);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
  if (link) archive_entry_set_symlink(entry.get(), &member.contents[3]);
  if (hard_link) archive_entry_set_hardlink(entry.get(), &member.contents[3]);
  EXPECT_GE(archive_write_header(tar, entry.get()), ARCHIVE_WARN);
  archive_write_data(tar, member.contents.data(), size);
}

}  // namespace

Members operator+(Members a, const Members& b) {
  extend(a, b);
  return a;
}

std::string tar_of(const Members& members, const std::string& filter) {
  std::string bytes;
  const std::unique_ptr<archive, decltype(&archive_write_free)> tar(archive_write_new(), archive_write_free);
  archive_write_set_format_pax_restricted(tar.get());
  if (!filter.empty()) archive_write_add_filter_by_name(tar.get(), filter.c_str());
  archive_write_set_bytes_in_last_block(tar.get(), 1);
  const auto write = [](archive* /*unused*/, void* into, const void* data, std::size_t size) {
    static_cast<std::string*>(into)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_open(tar.get(), &bytes, nullptr, write, nullptr);
  for (const auto& member : members) write_member(tar.get(), member);
  archive_write_close(tar.get());
  return bytes;
}

Reader reader_of(std::string bytes, std::size_t piece) {
  return [bytes = std::move(bytes), piece, at = std::size_t{0}](std::span<char> buffer) mutable {
    const auto size = bytes.copy(buffer.data(), std::min(piece, buffer.size()), at);
    at += size;
    return size;
  };
}

std::shared_ptr<const ImageContents> contents_of(const std::vector<Members>& layers) {
  auto contents = std::make_shared<ImageContents>();
  std::vector<std::vector<std::string>> bundles;
  for (const auto& members : layers) {
    auto& own = bundles.emplace_back();
    contents->tree.add(
        read_layer(reader_of(tar_of(members)), [&](std::string_view bytes) { own.emplace_back(bytes); }));
    contents->layer_keys.push_back(std::to_string(bundles.size()));
  }
  contents->bundle = [bundles](std::size_t layer, std::uint32_t bundle) { return bundles.at(layer).at(bundle); };
  contents->folder = [folder = std::make_shared<TemporaryFolder>()](const auto& key) { return folder->path() / key; };
  return contents;
}

Image image_of(const std::vector<Members>& layers, const std::map<std::string, std::string>& env) {
  return take_inventory(contents_of(layers), env, "x86_64");
}

Members installed(const std::string& site, const std::string& name, const std::string& version, const Members& files) {
  const auto info = fmt::format("{}/{}-{}.dist-info/", site, replace_all(name, "-", "_"), version);
  Members members = {{info + "METADATA", fmt::format("Metadata-Version: 2.1\nName: {}\nVersion: {}\n", name, version)}};
  std::string record;
  for (const auto& file : files) {
    members.push_back({site + "/" + file.path, file.contents});
    record += file.path + ",sha256=x,1\r\n";
  }
  return members + Members{{info + "RECORD", record}};
}

const std::string& built_library(const std::string& soname, const std::string& source, const std::string& options) {
  static const Memo<std::string> kBuilt;
  return kBuilt.get(soname + source + options, [&] {
    const TemporaryFolder folder;
    write_tree(folder.path(), {{"a.c", source}});
    must_run(fmt::format("cd {} && gcc -shared -fPIC a.c -Wl,-soname,{} {}", folder.path().string(), soname, options));
    return read_file(folder.path() / "a.out");
  });
}

}  // namespace abibot
