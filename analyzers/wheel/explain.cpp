#include "analyzers/wheel/explain.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/paste.hpp"
#include "analyzers/wheel/absence.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/exports.hpp"
#include "analyzers/wheel/link_map.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/python_imports.hpp"

namespace abibot {
namespace {

/// How much is read of the libraries that nothing in the paste points to.
constexpr std::uint64_t kUnrelatedBytes = std::uint64_t{512} << 20;
constexpr std::size_t kUnrelatedFiles = 1000;

struct PasteScope {
  std::vector<const Binary*> libraries;
  std::vector<Unchecked> unread;
};

/// The providers' libraries: all that the errors' names point to, and of the rest the smallest.
PasteScope read_providers(FileSpace& space, const std::vector<PastedError>& errors) {
  std::set<std::string> hints;
  for (const auto& error : errors) {
    if (!error.library.empty()) hints.emplace(library_stem(error.library));
    if (!error.version.empty()) hints.insert(lower(library_stem(node_series(error.version))));
    if (error.names.size() > 1) hints.insert(lower(error.names.front()));
  }
  std::vector<Binary*> all = space.offered_on_disk();
  for (const Package* package : space.packages()) extend(all, space.binaries(*package));
  extend(all, space.binaries(space.system().tree));
  std::ranges::stable_sort(all, {}, &Binary::size);

  std::vector<Binary*> chosen;
  std::set<const Binary*> seen;
  std::uint64_t bytes = 0;
  std::size_t files = 0;
  std::size_t left = 0;
  for (Binary* binary : all) {
    if (!seen.insert(binary).second) continue;
    const auto name = lower(base_name(binary->path));
    const bool hinted = binary->package->on_disk || is_catalogued(space.system(), base_name(binary->path)) ||
                        std::ranges::any_of(hints, [&](const std::string& hint) { return contains(name, hint); });
    if (!hinted) {
      bytes += binary->size;
      ++files;
    }
    if (hinted || (bytes <= kUnrelatedBytes && files <= kUnrelatedFiles)) {
      chosen.push_back(binary);
    } else {
      ++left;
    }
  }
  space.read(chosen);
  PasteScope scope;
  for (const Binary* binary : chosen) {
    if (binary->facts() != nullptr) scope.libraries.push_back(binary);
    if (!binary->reading->problem.empty())
      scope.unread.push_back(unchecked_by(binary->problem(), binary->subject(), binary->object()));
  }
  if (left > 0)
    scope.unread.push_back({counted(left, "large library", "large libraries"),
                            "nothing in the error points to them",
                            {},
                            Unchecked::Kind::limit});
  return scope;
}

Finding start_pasted(const PastedError& error, Rule rule) {
  const auto name = base_name(error.object);
  const auto* verb = error.linking ? "link" : "load";
  Finding finding{.rule = rule, .subject = std::string(name), .object = error.object};
  finding.headline = fmt::format("{} does not {}", name.empty() ? "a binary" : code(name), verb);
  finding.message = fmt::format("{} fails to {}: it needs ", name.empty() ? "A binary" : code(error.object), verb);
  return finding;
}

/// What a symbol says of the failure by itself.
std::string likely_cause(const PastedError& error, const SymbolAnswer& answer) {
  if (is_python_symbol(error.symbol))
    return "That is part of the Python C API, so it was built for another version of Python.";
  if (!error.version.empty()) {
    return fmt::format(
        "The copy of the library that was found lacks it under {}: it is older than the one built against, or hides "
        "that one.",
        code(error.version));
  }
  if (error.linking)
    return "No library on the link line defines it: one is left out, or the headers are of another release than the "
           "library.";
  if (!error.symbol.starts_with("_Z") && !error.demangled)
    return "That is a C name: the library that was loaded is another release than the one built against, or is not "
           "linked at all.";
  std::string cause =
      "That is a C++ name, which holds the types of its parameters: it was built against another release of the "
      "library";
  if (error.names.size() > 1) cause += " that defines " + code(error.names.front());
  if (contains(answer.text, "cxx11")) return cause + ", or that library is built without the C++11 string ABI.";
  return cause + (contains(answer.text, "std::string")
                      ? ", or that library is built with the C++11 string ABI, which this name does not use."
                      : ".");
}

/// The exports that a name whose end is lost could be.
std::string describe_cut(const WantedSymbol& wanted, Finding& finding) {
  std::set<std::string_view> matches;
  for (const Binary* library : *wanted.scope) {
    for (const auto& symbol : library->facts()->exports) {
      if (const auto name = library->facts()->name(symbol); name.starts_with(wanted.symbol)) matches.insert(name);
    }
  }
  finding.differences.clear();
  finding.details.clear();
  if (finding.entity.empty()) finding.entity = join(wanted.names, "::");
  finding.provided = matches.size() == 1 ? *matches.begin() : "";
  for (const auto name : matches) {
    if (finding.details.size() < 10) finding.details.push_back("Provided: " + code(shorten(name, 1000)));
  }
  finding.fix = "Paste the whole line: the difference is in the part that is lost.";
  return fmt::format(
      "The name is cut short{}{}.", finding.entity.empty() ? "" : "; it starts as " + code(finding.entity),
      wanted.scope->empty() ? ""
                            : ", and the providers have " + counted(matches.size(), "symbol") + " with that start");
}

Finding explain_symbol(const PastedError& error, const WantedSymbol& wanted, const NearestExport& nearest) {
  Finding finding = start_pasted(error, Rule::missing_symbol);
  finding.library = !error.library.empty() || !contains(error.version, ".so") ? error.library : error.version;
  finding.fix = "Use a build made for the installed release of the library, or the release that it was built against.";
  auto instead = describe_nearest(wanted, nearest, finding);
  if (error.cut ||
      (!error.demangled && nearest.symbol.size() > error.symbol.size() && nearest.symbol.starts_with(error.symbol) &&
       std::ranges::count(finding.differences, "kind", &Difference::kind) > 0)) {
    instead = describe_cut(wanted, finding);
  } else if (wanted.scope->empty()) {
    instead = likely_cause(error, nearest.answer);
    finding.details.emplace_back("Name the library with `--with` to see what it has instead.");
  } else if (!nearest.symbol.empty() && finding.differences.empty()) {
    instead += error.linking ? " So it is not on the link line, or comes too early there."
                             : " So another copy was loaded, or this one is not linked.";
    finding.fix = error.linking
                      ? fmt::format("Link {} after the files that use it.", code(finding.library))
                      : fmt::format("Run with `LD_DEBUG=libs` to see which {} is loaded, and put this one first.",
                                    code(finding.library));
  }
  if (nearest.library != nullptr) relate(finding, *nearest.library->package);
  finding.message += shown_symbol(wanted, nearest) + ". " + instead;
  return finding;
}

Finding explain_library(FileSpace& space, const PastedError& error, bool providers) {
  Finding finding = start_pasted(error, Rule::missing_library);
  auto where = describe_missing_library(space, error.library, space.system().machine, finding);
  if (const auto copies = copies_on_path(space, {}, 0, error.library); !copies.empty()) {
    const auto folder = folder_of(copies.front().path);
    where = fmt::format("It is in {}, which the failing command did not search.", code(folder));
    finding.fix = fmt::format(
        "Add {}.", code(error.linking ? "-L" + shell_quote(folder) : "LD_LIBRARY_PATH=" + shell_quote(folder)));
  } else if (!providers) {
    where =
        fmt::format("It is not installed, or its folder is not on the {}'s path.", error.linking ? "linker" : "loader");
  }
  const int major = cuda_major_of(error.library);
  finding.message += fmt::format("{}{}. {}", code(error.library),
                                 major != 0 ? fmt::format(", which belongs to CUDA {}", major) : "", where);
  return finding;
}

Finding explain_version(FileSpace& space, const PastedError& error) {
  Finding finding = start_pasted(error, Rule::missing_version);
  auto copies = copies_on_path(space, {}, 0, error.library);
  extend(copies, copies_anywhere(space, error.library, {}));
  std::erase_if(copies, [&](const auto& copy) { return space.facts(*copy.binary) == nullptr; });
  auto instead =
      describe_missing_version(error.library, error.version, copies.empty() ? nullptr : copies.front().binary, finding);
  const auto good = std::ranges::find_if(
      copies, [&](const auto& copy) { return copy.binary->facts()->defines_version(error.version); });
  if (good != copies.end()) {
    instead = fmt::format("{} defines it, so an older copy was found first.", code(good->path));
    finding.fix = fmt::format("Have the loader search {} first.", code(folder_of(good->path)));
  }
  finding.message += fmt::format("version {}{}. {}", code(error.version),
                                 error.library.empty() ? "" : " of " + code(error.library), instead);
  return finding;
}

}  // namespace

Report explain_paste(std::string_view pasted, const std::vector<Package>& providers, const System& system) {
  if (pasted.size() > kPasteLimit)
    throw Error(fmt::format("the text is longer than the limit of {} MB", kPasteLimit >> 20), Error::Kind::limit);
  auto errors = decode<std::vector<PastedError>>(run_task({.name = "paste", .request = std::string(pasted)}));
  Report report;
  if (errors.empty()) {
    return report;
  }
  if (errors.size() > kPastedErrorLimit) {
    errors.resize(kPastedErrorLimit);
    report.unchecked.push_back({"the rest of the text",
                                fmt::format("it holds more than the limit of {} errors", kPastedErrorLimit),
                                {},
                                Unchecked::Kind::limit});
  }
  FileSpace space(pointers_to(providers), system);
  PasteScope scope;
  std::vector<WantedSymbol> wanted;
  for (const auto& error : errors) {
    if (error.kind == PastedError::Kind::symbol)
      wanted.push_back({error.symbol, error.demangled, error.names, error.version, &scope.libraries});
  }
  if (!wanted.empty()) scope = read_providers(space, errors);
  const auto nearest = nearest_exports(wanted, {});
  if (std::ranges::any_of(nearest, [](const NearestExport& one) { return one.symbol.empty(); }))
    extend(report.unchecked, scope.unread);

  std::size_t next = 0;
  for (const auto& error : errors) {
    if (error.kind == PastedError::Kind::library) {
      report.findings.push_back(explain_library(space, error, !providers.empty() || !system.tree.files.empty()));
    } else if (error.kind == PastedError::Kind::version) {
      report.findings.push_back(explain_version(space, error));
    } else {
      report.findings.push_back(explain_symbol(error, wanted[next], nearest[next]));
      ++next;
    }
  }
  return report;
}

}  // namespace abibot
