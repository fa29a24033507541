#include "analyzers/header/header_files.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/generated.hpp"

namespace abibot {
namespace {

bool has_extension(std::string_view path, std::string_view extensions) {
  const auto dot = path.rfind('.');
  return dot != std::string_view::npos && has(split_words(extensions), lower(path.substr(dot + 1)));
}

/// As opposed to a fragment, which makes sense only where a header includes it.
bool is_whole_header(std::string_view path) {
  return has_extension(path, "h hh hpp hxx h++ cuh");
}

std::optional<std::string> read_confined(const std::string& folder, const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code absent;
  const fs::path file = fs::path(folder) / path;
  if (!fs::is_regular_file(file, absent)) return std::nullopt;
  if (!lies_in(fs::canonical(file, absent).string(), fs::canonical(folder, absent).string())) {
    throw Error("it is a link that leads out of the folder");
  }
  if (fs::file_size(file, absent) > kHeaderSizeLimit) {
    throw Error(fmt::format("it is longer than the limit of {} MB", kHeaderSizeLimit >> 20), Error::Kind::limit);
  }
  return read_file(file, kHeaderSizeLimit);
}

std::size_t shared_prefix(std::string_view a, std::string_view b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

}  // namespace

bool is_header_like(std::string_view path) {
  path = generated_path(path);
  return is_whole_header(path) || has_extension(path, "inc inl ipp tpp tcc txx icc def");
}

std::vector<std::string> list_header_files(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  std::error_code failure;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, failure);
  for (; !failure && entry != fs::recursive_directory_iterator(); entry.increment(failure)) {
    const std::string name = entry->path().filename();
    std::error_code dangling;
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_header_like(name) && entry->is_regular_file(dangling)) {
      paths.push_back(entry->path().lexically_relative(folder));
    }
    if (paths.size() > kHeaderCountLimit) {
      throw Error(fmt::format("{} holds more than the limit of {} headers", folder, kHeaderCountLimit),
                  Error::Kind::limit);
    }
  }
  if (failure) throw Error(fmt::format("cannot list {}: {}", folder, failure.message()));
  std::ranges::sort(paths);
  return paths;
}

HeaderFiles::HeaderFiles(const HeaderSource& source, const HeaderOptions& options)
    : source_(source), options_(options) {}

std::string HeaderFiles::refuse(const std::string& path, const Unreadable& cause) const {
  std::string line = shorten(cause.reason, 400);
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r' || c == '\\'; }, ' ');
  refusals_.try_emplace(std::string(generated_path(path)), Unreadable{line, cause.kind});
  return "#error not read: " + line + "\n";
}

std::optional<std::string> HeaderFiles::load(const std::string& path) const {
  if (const auto reason = source_.unreadable.find(path); reason != source_.unreadable.end()) {
    return refuse(path, reason->second);
  }
  try {
    if (!source_.folder.empty()) return read_confined(source_.folder, path);
  } catch (const Error& error) {
    return refuse(path, {error.what(), error.kind()});
  }
  const auto file = source_.tree.find(path);
  return file != source_.tree.end() ? std::optional(file->second) : std::nullopt;
}

const std::string* HeaderFiles::read(const std::string& path) const {
  const auto [entry, first] = loaded_.try_emplace(path);
  auto& text = entry->second;
  if (first) {
    text = load(path);
    for (const auto suffix : kTemplateSuffixes) {
      if (text || !is_header_like(path)) break;
      if (const auto pattern = load(path + std::string(suffix))) text = generate_header(*pattern);
    }
  }
  return text ? &*text : nullptr;
}

std::optional<Unreadable> HeaderFiles::refusal(const std::string& path) const {
  read(path);
  const auto cause = refusals_.find(path);
  return cause != refusals_.end() ? std::optional(cause->second) : std::nullopt;
}

bool HeaderFiles::is_public(std::string_view path) const {
  return options_.paths.empty() || std::ranges::any_of(options_.paths, [&](const std::string& folder) {
           return lies_in(path, generated_path(resolve_path("", folder).value_or(folder)));
         });
}

const std::multimap<std::string, std::string, std::less<>>& HeaderFiles::index() const {
  if (index_) return *index_;
  std::set<std::string> paths;
  const auto add = [&](std::string_view path) {
    if (is_header_like(path)) paths.emplace(generated_path(path));
  };
  if (!source_.folder.empty()) std::ranges::for_each(list_header_files(source_.folder), add);
  for (const auto& [path, text] : source_.tree) add(path);
  for (const auto& [path, reason] : source_.unreadable) add(path);
  index_.emplace();
  for (const auto& path : paths) index_->emplace(base_name(path), path);
  return *index_;
}

std::vector<std::string> HeaderFiles::entries() const {
  std::vector<std::string> paths;
  for (const auto& umbrella : options_.umbrella) {
    const std::string path(generated_path(umbrella));
    if (read(path) != nullptr) paths.push_back(path);
  }
  if (!options_.umbrella.empty()) return paths;
  for (const auto& [name, path] : index()) {
    if (is_whole_header(path) && is_public(path)) paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

std::optional<std::string> HeaderFiles::find(std::string_view name) const {
  const auto rank = [&](const std::string& path) {
    std::size_t shared = 0;
    for (const auto& folder : options_.paths) shared = std::max(shared, shared_prefix(path, folder));
    return std::tuple(!is_public(path), ~shared, std::ranges::count(path, '/'));
  };
  // The folder's own name counts, as `<acme/api.h>` is how the headers in `include/acme` name each other.
  const std::string root = fmt::format("/{}/", base_name(source_.folder));
  const std::string ending = fmt::format("/{}", name);
  std::optional<std::string> best;
  for (auto [entry, end] = index().equal_range(base_name(name)); entry != end; ++entry) {
    const std::string& path = entry->second;
    if ((root + path).ends_with(ending) && (!best || rank(path) < rank(*best))) best = path;
  }
  return best;
}

}  // namespace abibot
