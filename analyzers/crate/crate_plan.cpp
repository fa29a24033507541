#include "analyzers/crate/crate_plan.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "abibot/binding.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/build_script.hpp"
#include "analyzers/crate/crate_task.hpp"
#include "analyzers/crate/cxx_bridge.hpp"
#include "analyzers/crate/native_files.hpp"
#include "analyzers/crate/script_checks.hpp"
#include "analyzers/crate/sdk_copies.hpp"
#include "analyzers/header/conventions.hpp"
#include "analyzers/header/header_files.hpp"
#include "analyzers/header/scan.hpp"

namespace abibot {
namespace {

bool is_build_script(std::string_view path) {
  return base_name(path) == "build.rs" || (path.starts_with("build/") && path.ends_with(".rs"));
}

bool is_cuda_source(std::string_view path) {
  return path.ends_with(".cu") || path.ends_with(".cuh");
}

/// Adds what cxx generates for the crate's bridges, and returns the sources among that. Their includes start with the
/// crate's name, so each of those gets a file that leads to the real one.
std::vector<std::string> add_bridges(const FileTree& crate, const BuildScript& script, CratePlan& plan) {
  std::vector<std::string> sources;
  for (const auto& [path, text] : crate) {
    if (!path.ends_with(".rs") || !is_binding_source(path) || plan.rust.unused_files.contains(path) ||
        !contains(text, "bridge"))
      continue;
    const auto bridge = read_cxx_bridge(rust_tokens(text), script.configuration);
    if (!bridge) continue;
    plan.generated[path + ".h"] = bridge->header;
    // The include shares the first line, on which no bridge can declare a function.
    plan.generated[sources.emplace_back(path + std::string(kStandInSuffix) + ".cc")] = fmt::format(
        "#include \"{}.h\"{}{}", base_name(path), bridge->checks.starts_with('\n') ? "" : "\n", bridge->checks);
  }
  if (sources.empty()) return sources;
  plan.generated["rust/cxx.h"] = cxx_runtime_header();
  FileTree forwarders;
  for (const FileTree* files : {&crate, &std::as_const(plan.generated)}) {
    for (const auto& [path, text] : *files) {
      if (!is_header_like(path) && !is_native_source(path)) continue;
      for (const std::string& name : scan_header(text).includes) {
        std::string real = name.substr(name.find('/') + 1);
        if (real.ends_with(".rs")) real += ".h";
        const bool found = contains(name, "/") && (crate.contains(real) || plan.generated.contains(real));
        if (!found || contains(name, "..") || crate.contains(name) || plan.is_named_like_sdk(name)) continue;
        std::string up;
        for (auto folder = folder_of(name); !folder.empty(); folder = folder_of(folder)) up += "../";
        forwarders[name] = fmt::format("#include \"{}{}\"\n", up, real);
      }
    }
  }
  plan.generated.merge(forwarders);
  plan.include.emplace_back();
  return sources;
}

/// Those that reach a header of the SDK, or the crate's copy of one.
std::set<std::string_view> sdk_users(const NativeFiles& native, const CratePlan& plan) {
  std::vector<std::string_view> direct(plan.vendored.begin(), plan.vendored.end());
  for (const auto& [path, names] : native.includes()) {
    for (const std::string& name : names) {
      std::vector<std::string_view> own = native.named(name);
      std::erase(own, path);
      if (own.empty() && plan.is_named_like_sdk(name)) direct.push_back(path);
    }
  }
  return native.with_includers(direct);
}

/// The bridges and the sources that the script names, or all if it names none, and then the named headers that those do
/// not include.
std::vector<std::string_view> entry_files(const NativeFiles& native, const BuildScript& script,
                                          const std::vector<std::string>& bridges, const CratePlan& plan) {
  std::set<std::string_view> named;
  for (const std::string& text : script.strings) {
    for (const std::string_view path : native.named(text)) named.insert(path);
  }
  const bool names_sources = std::ranges::any_of(named, is_native_source);
  const std::set<std::string_view> users = sdk_users(native, plan);
  std::vector<std::string_view> entries;
  for (const std::string_view path : users) {
    if (is_native_source(path) && (!names_sources || named.contains(path) || has(bridges, path)))
      entries.push_back(path);
  }
  const std::set<std::string_view> covered = native.with_included(entries);
  for (const std::string_view path : named) {
    if (users.contains(path) && !covered.contains(path)) entries.push_back(path);
  }
  return entries;
}

std::set<std::string> read_by_bindgen(const NativeFiles& native, const BuildScript& script) {
  std::vector<std::string_view> given;
  for (const BindgenHeader& header : script.headers) {
    if (header.compiled == Compiled::always) extend(given, native.named(header.name));
  }
  const std::set<std::string_view> read = native.with_included(given);
  return {read.begin(), read.end()};
}

std::vector<std::string> include_folders(const NativeFiles& native, const BuildScript& script) {
  std::set<std::string_view> known;
  for (const auto& [path, names] : native.includes()) {
    for (auto folder = folder_of(path); !folder.empty(); folder = folder_of(folder)) known.insert(folder);
  }
  std::vector<std::string> folders;
  for (const std::string& text : script.strings) {
    const std::string_view tail = std::string_view(text).substr(text.starts_with("-I") ? 2 : 0);
    const std::string folder = resolve_path("", tail.substr(tail.rfind('}') + 1)).value_or("..");
    if (tail == "." || known.contains(folder)) add_once(folders, folder);
  }
  return folders;
}

/// Reads the build script, and then the other Rust files as its configuration has them.
BuildScript read_rust(const FileTree& crate, const BindingSettings& settings, CratePlan& plan) {
  FileTree scripts;
  std::vector<std::string> paths;
  for (const auto& [path, text] : crate) {
    if (!path.ends_with(".rs") || !is_binding_source(path)) continue;
    if (is_build_script(path)) {
      scripts.emplace(path, text);
      continue;
    }
    paths.push_back(path);
    for (const RustToken& token : rust_tokens(text)) {
      if (token.kind == RustToken::Kind::word) plan.rust_words.emplace(token.text);
    }
  }
  BuildScript script = read_build_script(scripts, settings);
  plan.rust = read_rust_declarations(crate, paths, script.configuration);
  return script;
}

}  // namespace

bool CratePlan::is_named_like_sdk(std::string_view include) const {
  const std::string_view folder = base_name(folder_of(include));
  if (!folder.empty()) return sdk_folders.contains(folder);
  return contains(include, ".") && sdk_words.contains(leading_word(include));
}

CratePlan plan_crate(const FileTree& crate, const HeaderSource& sdk, const HeaderOptions& options,
                     const BindingSettings& settings) {
  CratePlan plan;
  const HeaderFiles headers(sdk, options);
  for (const std::string& path : headers.entries()) {
    plan.sdk_folders.emplace(base_name(folder_of(path)));
    plan.sdk_words.emplace(leading_word(base_name(path)));
  }
  const BuildScript script = read_rust(crate, settings, plan);
  plan.defines = script.defines;
  check_demands(script, settings, plan);
  if (!plan.mismatches.empty()) {
    // The build ends there, so nothing else is compiled or declared.
    plan.rust = {};
    return plan;
  }
  const std::vector<std::string> bridges = add_bridges(crate, script, plan);

  FileTree whole = plan.generated;
  if (!whole.empty()) whole.insert(crate.begin(), crate.end());
  const FileTree& files = whole.empty() ? crate : whole;
  const NativeFiles native(files);
  SdkCopies copies = find_sdk_copies(files, native, headers);
  std::erase_if(copies.headers, [&](const std::string& path) { return plan.generated.contains(path); });
  plan.vendored = copies.headers;
  plan.published = read_by_bindgen(native, script);
  plan.bundles_library = !copies.bundle.empty();
  const auto is_bundled = [&](std::string_view path) { return plan.bundles_library && lies_in(path, copies.bundle); };
  for (const auto& [path, names] : native.includes()) {
    if (!is_bundled(path) && !plan.vendored.contains(std::string(path)))
      plan.native_words.merge(identifiers_in(files.find(path)->second));
  }
  extend(plan.include, include_folders(native, script));

  std::vector<std::string_view> entries = entry_files(native, script, bridges, plan);
  std::erase_if(entries,
                [&](std::string_view path) { return is_bundled(path) && !plan.vendored.contains(std::string(path)); });
  std::erase_if(entries, is_cuda_source);
  const auto is_own_kernel = [&](std::string_view path) { return path.ends_with(".cu") && !is_bundled(path); };
  if (const auto kernels = std::ranges::count_if(sdk_users(native, plan), is_own_kernel); kernels > 0) {
    plan.unchecked.push_back(unchecked_in_crate(
        "", fmt::format("the SDK is included by {}, which only nvcc compiles", counted(kernels, "CUDA source"))));
  }
  for (const std::string& name : script.preprocessed) {
    for (const std::string_view path : native.named(name)) std::erase(entries, path);
  }
  if (plan.bundles_library && !entries.empty()) {
    const std::set<std::string_view> reached = native.with_included(entries);
    std::erase_if(plan.vendored, [&](const std::string& path) { return !reached.contains(path); });
  }
  const std::string given = check_bindgen_headers(script, native, headers, plan);
  if (!given.empty()) entries.emplace_back(given);
  const bool cpp_headers = options.language != "c" || !script.cpp_standard.empty();
  // bindgen reads the SDK's own headers as C unless it is told otherwise.
  const bool told_cpp =
      options.language == "c++" || std::ranges::any_of(script.strings, [](const std::string& text) {
        return text == "c++" || text == "-xc++" || text.starts_with("-std=c++") || text.ends_with(".hpp");
      });
  for (const std::string_view path : entries) {
    const bool cpp = is_native_source(path) ? is_cpp_source(path) : path == given ? told_cpp : cpp_headers;
    const std::string& stated = cpp ? script.cpp_standard : script.c_standard;
    plan.sources.push_back({std::string(path), !stated.empty() ? stated : cpp ? "gnu++17" : "gnu17"});
  }
  if (plan.sources.size() > kCrateSourceLimit) {
    plan.unchecked.push_back(
        unchecked_in_crate("",
                           fmt::format("only the first {} of its {} C and C++ sources were compiled", kCrateSourceLimit,
                                       plan.sources.size()),
                           Unchecked::Kind::limit));
    plan.sources.resize(kCrateSourceLimit);
  }
  return plan;
}

}  // namespace abibot
