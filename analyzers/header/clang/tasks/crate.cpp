// Compiles a crate's C and C++ sources against an SDK. Both stand in one tree, each below a folder of its own.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/crate/crate_plan.hpp"
#include "analyzers/crate/crate_task.hpp"
#include "analyzers/header/clang/binding_uses.hpp"
#include "analyzers/header/clang/cargo_features.hpp"
#include "analyzers/header/clang/parse.hpp"

namespace abibot {
namespace {

constexpr std::string_view kCrateFolder = "crate";
constexpr std::string_view kSdkFolder = "sdk";

std::string below(std::string_view folder, std::string_view path) {
  return resolve_path(folder, path).value_or(std::string(folder));
}

std::string without_top_folder(std::string_view path) {
  return std::string(path.substr(path.find('/') + 1));
}

/// For a generated source, the Rust file that it stands for.
std::string written_path(std::string_view path) {
  return std::string(path.substr(0, path.rfind(kStandInSuffix)));
}

HeaderSource joint_source(const CrateRequest& request, const CratePlan& plan) {
  HeaderSource source;
  for (const auto& [path, text] : request.crate) source.tree.emplace(below(kCrateFolder, path), text);
  for (const auto& [path, text] : plan.generated) source.tree.emplace(below(kCrateFolder, path), text);
  for (const auto& [path, text] : request.sdk.tree) source.tree.emplace(below(kSdkFolder, path), text);
  for (const auto& [path, reason] : request.sdk.unreadable) source.unreadable.emplace(below(kSdkFolder, path), reason);
  if (request.sdk.folder.empty()) return source;
  const HeaderFiles on_disk(request.sdk, request.options);
  for (const std::string& path : list_header_files(request.sdk.folder)) {
    if (const std::string* text = on_disk.read(path)) source.tree.emplace(below(kSdkFolder, path), *text);
  }
  return source;
}

/// The crate's folders come first and its copies of headers count as public, as its own build would take those.
HeaderOptions joint_options(const HeaderOptions& sdk, const CratePlan& plan) {
  HeaderOptions options = {.system_include = sdk.system_include, .defines = sdk.defines, .platform = sdk.platform};
  extend(options.defines, plan.defines);
  for (const std::string& folder : plan.include) options.include.push_back(below(kCrateFolder, folder));
  for (const std::string& folder : sdk.include) options.include.push_back(below(kSdkFolder, folder));
  for (const std::string& path : plan.vendored) options.paths.push_back(below(kCrateFolder, path));
  for (const std::string& path : sdk.paths) options.paths.push_back(below(kSdkFolder, path));
  if (sdk.paths.empty()) options.paths.emplace_back(kSdkFolder);
  return options;
}

/// Clang's message with its 'quoted' names marked as code.
std::string error_prose(std::string_view message) {
  const std::vector<std::string_view> parts = split(message, '\'');
  if (parts.size() % 2 == 0 || contains(message, "`")) return std::string(message);
  std::string prose;
  for (std::size_t i = 0; i < parts.size(); ++i) prose += i % 2 == 0 ? std::string(parts[i]) : code(parts[i]);
  return prose;
}

/// Whether an error is about a declaration that was read, so that no missing header can be its cause.
bool is_about_known_declaration(std::string_view message) {
  constexpr std::array<std::string_view, 4> kStarts = {"no member named", "no matching", "too many arguments",
                                                       "too few arguments"};
  return !contains(message, "namespace") &&
         std::ranges::any_of(kStarts, [&](std::string_view start) { return message.starts_with(start); });
}

/// Whether an error may be the fault of what stands in for cxx's headers or the CUDA toolkit's.
bool may_be_stand_ins_fault(const ParseError& error, const ParseResult& result, const CratePlan& plan) {
  if (result.has_stand_ins && !is_about_known_declaration(error.message)) return true;
  if (!plan.generated.contains("rust/cxx.h")) return false;
  const std::string path = without_top_folder(error.location.file);
  if (contains(path, kStandInSuffix)) return false;
  return plan.generated.contains(path) || contains(error.message, "rust::") || contains(error.message, "'rust'");
}

void record_outcome(const CrateUnit& source, const ParseResult& result, const CratePlan& plan, Binding& binding) {
  const auto add_error = [&](Location location, std::string_view message) {
    location.file = written_path(location.file.empty() ? source.path : without_top_folder(location.file));
    const BindingError error = {location, error_prose(message)};
    if (has(binding.errors, error)) return;
    if (++binding.error_count <= kBindingErrorLimit) binding.errors.push_back(error);
  };
  std::vector<std::string> foreign;
  bool sdk_is_whole = true;
  bool crate_misses = false;
  for (const MissingInclude& include : result.missing) {
    const bool from_crate = include.location.file.starts_with(kCrateFolder);
    sdk_is_whole &= from_crate;
    crate_misses |= from_crate;
    if (from_crate && plan.is_named_like_sdk(include.name)) {
      // The compiler stops here, and what would follow are consequences.
      return add_error(include.location, fmt::format("the SDK has no header '{}'", include.name));
    }
    add_once(foreign, code(include.name));
  }
  std::vector<const ParseError*> doubtful;
  for (const ParseError& error : result.errors) {
    const bool certain = (foreign.empty() || (sdk_is_whole && is_about_known_declaration(error.message))) &&
                         !may_be_stand_ins_fault(error, result, plan);
    if (certain) add_error(error.location, error.message);
    if (!certain) doubtful.push_back(&error);
  }
  // What only the SDK's own headers miss is of no concern if everything compiles without it.
  if (doubtful.empty() && !crate_misses) return;
  std::string reason = foreign.empty()
                           ? "it was compiled with stand-ins for cxx's or CUDA's headers"
                           : fmt::format("it needs {}, which neither the crate nor the SDK holds", prose_list(foreign));
  if (!doubtful.empty()) reason += fmt::format("; {} may come from that", counted(doubtful.size(), "compile error"));
  if (foreign.empty()) reason += ": " + error_prose(doubtful.front()->message);
  binding.unchecked.push_back(unchecked_in_crate(written_path(source.path), reason));
}

/// A crate may declare the structs of all of a library's back ends, and use each only under the feature of its name.
void doubt_records_named_after(const std::set<std::string>& features_off, RustDeclarations& rust) {
  constexpr std::size_t kShortestName = 4;
  for (RustRecord& record : rust.records) {
    const std::string name = lower(record.name);
    const auto names_it = [&](const std::string& feature) {
      return feature.size() >= kShortestName && contains(name, feature);
    };
    if (record.compiled == Compiled::always && std::ranges::any_of(features_off, names_it))
      record.compiled = Compiled::sometimes;
  }
}

}  // namespace

std::string crate_task(const TaskInput& input) {
  auto request = decode<CrateRequest>(input.request);
  CrateFeatures features;
  if (auto& asked = request.settings.features; asked && request.crate.contains("Cargo.toml")) {
    features = resolve_features(request.crate.at("Cargo.toml"), *asked);
    asked = features.on;
  }
  CratePlan plan = plan_crate(request.crate, request.sdk, request.options, request.settings);
  doubt_records_named_after(features.off, plan.rust);
  CrateAnswer answer = {.binding = {.error_count = plan.errors.size(),
                                    .errors = plan.errors,
                                    .mismatches = plan.mismatches,
                                    .bundles_library = plan.bundles_library,
                                    .unchecked = plan.unchecked,
                                    .demanded_release = plan.demanded_release},
                        .rust = plan.rust,
                        .vendored = plan.vendored,
                        .published = plan.published};
  for (const ForeignItem& item : plan.rust.items) {
    if (plan.native_words.contains(item.name)) answer.own_symbols.insert(item.name);
  }

  const HeaderSource source = joint_source(request, plan);
  const HeaderOptions options = joint_options(request.options, plan);
  const HeaderFiles files(source, options);
  const auto is_sdk = [&](std::string_view path) {
    return path.starts_with(kSdkFolder) || plan.vendored.contains(without_top_folder(path));
  };
  for (const CrateUnit& entry : plan.sources) {
    const ParseRequest unit = {
        .files = {below(kCrateFolder, entry.path)}, .standard = entry.standard, .skip_bodies = false};
    const ParseResult result = parse(files, unit, [&](clang::Sema& sema, const ParseResult&) {
      collect_uses(sema, plan, is_sdk, answer.binding.uses);
    });
    add_once(answer.binding.sources, written_path(entry.path));
    record_outcome(entry, result, plan, answer.binding);
  }
  for (const BindingError& error : plan.errors) add_once(answer.binding.sources, error.location.file);
  return encode(answer);
}

}  // namespace abibot
