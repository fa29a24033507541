#include "analyzers/header/clang/reading.hpp"

#include <algorithm>

#include <clang/Sema/Sema.h>
#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/clang/extraction.hpp"
#include "analyzers/header/namespace_folding.hpp"
#include "analyzers/header/plan.hpp"
#include "analyzers/header/platforms.hpp"
#include "analyzers/header/scan.hpp"

namespace abibot {
namespace {

/// How many translation units the headers that failed may cost.
constexpr int kRetryLimit = 48;

using Paths = std::vector<std::string>;

/// What one translation unit says of each file in it. A problem in a file that is not public is also the problem of the
/// nearest public one that includes it.
ByName<HeaderFile> judge_files(const HeaderFiles& files, const ParseRequest& request, const ParseResult& result) {
  ByName<HeaderFile> judged;
  for (const auto& path : result.entered) judged[path];
  const auto blamed = [&](const Location& location, const Paths& includers) {
    if (location.file.empty()) return request.files;
    Paths paths = {location.file};
    for (const auto& includer : includers) {
      if (!files.is_public(paths.back())) paths.push_back(includer);
    }
    return paths;
  };
  for (const auto& error : result.errors) {
    for (const auto& path : blamed(error.location, error.includers)) {
      if (!judged[path].error.empty()) continue;
      const bool here = path == error.location.file || error.location.file.empty();
      const std::string place = !here                     ? to_string(error.location) + ": "
                                : error.location.line > 0 ? fmt::format("line {}: ", error.location.line)
                                                          : "";
      judged[path].error = place + error.message;
    }
  }
  for (const auto& include : result.missing) {
    for (const auto& path : blamed(include.location, include.includers)) add_once(judged[path].missing, include.name);
  }
  if (result.errors.size() >= kParseErrorLimit) {
    for (auto& [path, file] : judged) {
      if (!file.error.empty()) continue;
      file.error = fmt::format("the headers have more than {} errors", kParseErrorLimit);
      file.cause = Unchecked::Kind::limit;
    }
  }
  return judged;
}

class Reading {
 public:
  Reading(const HeaderFiles& files, const ReadingPlan& plan, const std::function<void(const std::string&)>& on_file)
      : files_(files), plan_(plan), on_file_(on_file) {}

  HeaderModel read() && {
    model_.language = plan_.cxx_headers.empty() ? "c" : "c++";
    read_together(plan_.cxx_headers, plan_.cxx_standard);
    Paths rest = plan_.c_headers;
    std::erase_if(rest, [&](const std::string& path) { return is_sound(path); });
    read_together(rest, plan_.c_standard);
    if (!files_.options().binary_only) {
      retry(plan_.cxx_headers, plan_.cxx_standard);
      retry(plan_.c_headers, plan_.c_standard);
    }
    pass_over_foreign();
    fold_namespaces(model_, folds_);
    for (auto& [path, file] : model_.headers) {
      file.is_public = files_.is_public(path);
      if (const auto refusal = files_.refusal(path))
        file = {file.is_public, refusal->reason, {}, {}, true, unchecked_kind(refusal->kind)};
      if (!file.error.empty() || !file.missing.empty()) file.words = identifiers_in(*files_.read(path));
    }
    return std::move(model_);
  }

 private:
  bool is_sound(const std::string& path) const {
    const auto file = model_.headers.find(path);
    return file != model_.headers.end() && file->second.error.empty();
  }

  /// Forgets the faults of headers that are named for another platform and that nothing on this one includes.
  void pass_over_foreign() {
    const auto is_foreign = [&](const auto& entry) {
      const auto& [path, file] = entry;
      return (!file.error.empty() || !file.missing.empty()) && !included_.contains(path) && !files_.refusal(path) &&
             is_foreign_path(path, files_.options().platform);
    };
    if (!std::ranges::all_of(model_.headers, is_foreign)) std::erase_if(model_.headers, is_foreign);
  }

  /// Takes the unit's declarations unless a file derailed it or, on a second try, unless it is no better than the
  /// first. Returns the file that derailed it.
  std::string read_unit(const ParseRequest& request, bool second_try) {
    ByName<HeaderFile> judged;
    const auto result = parse(files_, request, [&](clang::Sema& sema, const ParseResult& parsed) {
      judged = judge_files(files_, request, parsed);
      const auto cured = [&](const std::string& path) { return !is_sound(path) && judged[path].error.empty(); };
      if (!parsed.derailed.empty() || (second_try && std::ranges::none_of(request.files, cured))) return;
      Extraction(sema, files_, parsed, model_, folds_).run();
      for (const auto& [path, includer] : parsed.includers) {
        if (!is_foreign_path(includer, files_.options().platform)) included_.insert(path);
      }
      for (const auto& [path, file] : judged) {
        if (!model_.headers.contains(path) || cured(path)) model_.headers[path] = file;
      }
    });
    on_file_({});
    if (!result.derailed.empty()) {
      HeaderFile& file = judged[result.derailed];
      if (file.error.empty() || !file.error.starts_with("line")) {
        const std::string first = result.errors.empty() ? "" : to_string(result.errors.front().location) + ": ";
        file.error = result.errors.empty() ? "it ends within a declaration" : first + result.errors.front().message;
      }
      file.is_lost = true;
      model_.headers.try_emplace(result.derailed, file);
    }
    return result.derailed;
  }

  ParseRequest request_for(Paths paths, const std::string& standard) const {
    return {.files = std::move(paths),
            .standard = standard,
            .defines = plan_.defines,
            .probe_macros = !files_.options().binary_only,
            .on_file = on_file_};
  }

  void read_together(Paths paths, const std::string& standard) {
    while (!paths.empty()) {
      const std::string derailed = read_unit(request_for(paths, standard), false);
      if (derailed.empty()) return;
      std::erase(paths, derailed);
      if (++retries_ > kRetryLimit) break;
    }
    for (const auto& path : paths) {
      model_.headers.try_emplace(path, HeaderFile{.error = "too many other headers leave a declaration open",
                                                  .is_lost = true,
                                                  .cause = Unchecked::Kind::limit});
    }
  }

  /// The headers that have errors which no missing include explains.
  Paths failed(Paths paths) const {
    std::erase_if(paths, [&](const std::string& path) {
      const auto file = model_.headers.find(path);
      return file == model_.headers.end() || file->second.error.empty() || !file->second.missing.empty();
    });
    return paths;
  }

  void retry(const Paths& paths, const std::string& standard) {
    const HeaderOptions& options = files_.options();
    const bool cxx = contains(standard, "++");
    const auto attempt = [&](Paths chosen, const std::string& dialect) {
      if (++retries_ > kRetryLimit) return;
      auto request = request_for(std::move(chosen), dialect);
      request.prelude = {"stddef.h", "stdint.h", "stdio.h", "sys/types.h"};
      if (!contains(dialect, "++")) request.prelude.emplace_back("stdbool.h");
      read_unit(request, true);
    };
    if (failed(paths).empty()) return;
    // A header may count on another having been included, or clash with one.
    Paths reordered = paths;
    std::ranges::stable_partition(reordered, [&](const std::string& path) { return is_sound(path); });
    attempt(reordered, standard);
    if (cxx && options.standard.empty() && !failed(paths).empty()) attempt(reordered, "gnu++23");
    for (const auto& path : failed(paths)) {
      if (paths.size() > 1 && !is_sound(path)) attempt({path}, standard);
      if (is_sound(path) || !options.language.empty() || !options.standard.empty() || !path.ends_with(".h")) continue;
      if (!cxx || !scan_header(*files_.read(path)).is_cxx) attempt({path}, cxx ? plan_.c_standard : "gnu2x");
    }
  }

  const HeaderFiles& files_;
  const ReadingPlan& plan_;
  const std::function<void(const std::string&)>& on_file_;
  HeaderModel model_;
  ByName<std::string> folds_;
  /// The files that a header really included, other than one that is named for another platform.
  std::set<std::string> included_;
  int retries_ = 0;
};

std::ptrdiff_t failure_count(const HeaderModel& model) {
  return std::ranges::count_if(model.headers, [](const auto& entry) { return !entry.second.error.empty(); });
}

}  // namespace

HeaderModel read_model(const HeaderFiles& files, const std::function<void(const std::string&)>& on_file) {
  ReadingPlan plan = plan_reading(files);
  HeaderModel model = Reading(files, plan, on_file).read();
  const bool guessed = files.options().language.empty() && files.options().standard.empty();
  if (!guessed || plan.c_headers.empty() || failure_count(model) == 0) return model;
  // Overloads, references and member functions are C++ that the plan does not see.
  extend(plan.cxx_headers, std::exchange(plan.c_headers, {}));
  HeaderModel as_cxx = Reading(files, plan, on_file).read();
  return failure_count(as_cxx) < failure_count(model) ? std::move(as_cxx) : std::move(model);
}

}  // namespace abibot
