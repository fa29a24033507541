#include "bot/sources/python/page.hpp"

#include <memory_resource>
#include <optional>
#include <utility>

#include <gumbo.h>
#include <nlohmann/json.hpp>

#include "analyzers/base/json/json_fields.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

using PageJson = nlohmann::json;

/// Nothing for a link that leads anywhere but to a web server, which keeps a page from naming a local file.
std::optional<ReleaseFile> linked_file(const std::string& base, const std::string& reference) {
  try {
    const auto url = resolve_url(base, std::string(trim(reference)));
    parse_url(url);
    return file_at(url);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<std::string> html_attribute(const GumboElement& element, const char* name) {
  const auto* attribute = gumbo_get_attribute(&element.attributes, name);
  return attribute != nullptr ? std::optional<std::string>(attribute->value) : std::nullopt;
}

void describe_from_anchor(ReleaseFile& file, const GumboElement& anchor) {
  file.requires_python = html_attribute(anchor, "data-requires-python").value_or("");
  file.yanked = html_attribute(anchor, "data-yanked");
  file.uploaded = html_attribute(anchor, "data-upload-time").value_or("");
  auto metadata = html_attribute(anchor, "data-core-metadata");
  if (!metadata) metadata = html_attribute(anchor, "data-dist-info-metadata");
  if (metadata && *metadata != "false") file.metadata = metadata->starts_with("sha256=") ? metadata->substr(7) : "";
}

/// Gumbo's memory. Its own would crash when it runs out, and again when it frees a deep tree, which it does by
/// recursion.
class GumboMemory {
 public:
  GumboOptions options() {
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = deallocate;
    options.userdata = &pool_;
    options.max_errors = 0;
    return options;
  }

 private:
  using Pool = std::pmr::unsynchronized_pool_resource;

  /// A block starts with its size, which the pool wants back.
  static void* allocate(void* pool, std::size_t size) {
    size += sizeof size;
    return new (static_cast<Pool*>(pool)->allocate(size, alignof(std::size_t))) std::size_t(size) + 1;
  }

  static void deallocate(void* pool, void* bytes) {
    if (bytes == nullptr) return;
    auto* block = static_cast<std::size_t*>(bytes) - 1;
    static_cast<Pool*>(pool)->deallocate(block, *block, alignof(std::size_t));
  }

  Pool pool_;
};

std::vector<ReleaseFile> files_in_html(std::string_view body, std::string base) {
  GumboMemory memory;
  const GumboOptions options = memory.options();
  const GumboOutput* page = gumbo_parse_with_options(&options, body.data(), body.size());
  std::vector<ReleaseFile> files;
  for (std::vector<const GumboNode*> open = {page->root}; !open.empty();) {
    const GumboNode* node = open.back();
    open.pop_back();
    if (node->type != GUMBO_NODE_ELEMENT) continue;
    const auto& element = node->v.element;
    for (auto i = element.children.length; i-- > 0;) open.push_back(static_cast<GumboNode*>(element.children.data[i]));
    const auto reference = html_attribute(element, "href");
    auto file = reference ? linked_file(base, *reference) : std::nullopt;
    if (file && element.tag == GUMBO_TAG_BASE) base = file->address;
    if (!file || element.tag != GUMBO_TAG_A) continue;
    describe_from_anchor(*file, element);
    files.push_back(*std::move(file));
  }
  return files;
}

std::uint64_t json_size(const PageJson& object) {
  const auto& value = field(object, "size");
  return value.is_number_unsigned() ? value.get<std::uint64_t>() : 0;
}

void add_indexed_file(std::vector<ReleaseFile>& files, const PageJson& entry, const std::string& base) {
  auto file = linked_file(base, text_field(entry, "url"));
  if (!file) return;
  if (const auto name = text_field(entry, "filename"); !name.empty()) file->filename = name;
  if (const auto hex = text_field(entry, "hashes.sha256"); !hex.empty()) {
    file->hashes = {"sha256:" + lower(hex)};
  }
  file->size = json_size(entry);
  file->requires_python = text_field(entry, "requires-python");
  file->uploaded = text_field(entry, "upload-time");
  if (field(entry, "yanked") == true || !text_field(entry, "yanked").empty()) {
    file->yanked = text_field(entry, "yanked");
  }
  const auto& metadata = field(entry, entry.contains("core-metadata") ? "core-metadata" : "dist-info-metadata");
  if (metadata.is_object() || metadata == true) file->metadata = text_field(metadata, "sha256");
  files.push_back(*std::move(file));
}

void add_release_assets(std::vector<ReleaseFile>& files, const PageJson& release, const std::string& base) {
  if (field(release, "draft") == true) return;
  for (const auto& asset : field(release, "assets")) {
    auto file = linked_file(base, text_field(asset, "browser_download_url"));
    if (!file) continue;
    if (const auto digest = text_field(asset, "digest"); digest.starts_with("sha256:")) file->hashes = {lower(digest)};
    file->size = json_size(asset);
    file->uploaded = text_field(asset, "created_at");
    files.push_back(*std::move(file));
  }
}

std::vector<ReleaseFile> files_in_json(std::string_view body, const std::string& base) {
  const auto page = PageJson::parse(body, nullptr, false);
  std::vector<ReleaseFile> files;
  if (page.is_discarded()) throw Error("the page is malformed JSON");
  if (page.is_array()) {
    for (const auto& release : page) add_release_assets(files, release, base);
  } else if (field(page, "assets").is_array()) {
    add_release_assets(files, page, base);
  } else if (field(page, "files").is_array()) {
    for (const auto& entry : field(page, "files")) add_indexed_file(files, entry, base);
  } else {
    throw Error("the page is JSON that lists no files");
  }
  return files;
}

}  // namespace

ReleaseFile file_at(const std::string& url) {
  ReleaseFile file;
  const auto fragment = std::min(url.find('#'), url.size());
  file.address = url.substr(0, fragment);
  file.filename = percent_decode(base_name(std::string_view(url).substr(0, url.find_first_of("?#"))));
  for (const auto part : split(std::string_view(url).substr(std::min(fragment + 1, url.size())), '&')) {
    if (part.starts_with("sha256=")) file.hashes = {"sha256:" + lower(part.substr(7))};
  }
  return file;
}

std::vector<ReleaseFile> parse_page(std::string_view body, const std::string& url) {
  const auto text = trim(without_bom(body));
  if (contains(text, {"\0", 1})) throw Error("the page is neither HTML nor JSON");
  auto files = text.starts_with('{') || text.starts_with('[') ? files_in_json(text, url) : files_in_html(text, url);
  // No file system takes a longer name, and the tags in one multiply.
  constexpr std::size_t kLongestName = 255;
  std::erase_if(files, [](const ReleaseFile& file) {
    return !contains(file.filename, "-") || file.filename.size() > kLongestName;
  });
  return files;
}

std::vector<ReleaseFile> read_page(const ChildPool& children, const std::string& body, const std::string& url) {
  // Links are resolved with libcurl, which would make abibot-parse take three times as long to start.
  const Task task{.name = "python_page", .request = encode(std::pair(body, url)), .program = "abibot-fetch"};
  return decode<std::vector<ReleaseFile>>(children.run(task));
}

std::string answer_page_request(std::string_view request) {
  const auto [body, url] = decode<std::pair<std::string, std::string>>(request);
  return encode(parse_page(body, url));
}

}  // namespace abibot
