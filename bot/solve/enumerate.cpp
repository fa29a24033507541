#include "bot/solve/enumerate.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/system/fetch_queue.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/check.hpp"
#include "bot/environment/package_set.hpp"
#include "bot/rules/check.hpp"
#include "bot/rules/layout/layout.hpp"
#include "bot/solve/obstacle.hpp"

namespace abibot {
namespace {

struct MatchRequest {
  const Environment& environment;
  const Names& keys;
  std::vector<Package> consumers;
  const ReleaseChoice& choice;
};

/// Whether one release works with the rest.
struct Fit {
  /// Nothing if it could not be checked.
  std::optional<bool> fits;
  /// Report prose: what blocks it, why it is unchecked, or what was found to hold.
  std::string reason;
};

Fit fit_from(const Report& report) {
  const auto error = std::ranges::find(report.findings, Severity::error, &Finding::severity);
  if (error != report.findings.end()) return {false, obstacle_clause(*error)};
  if (!report.unchecked.empty()) {
    return {.reason = fmt::format("{}: {}", report.unchecked.front().what, report.unchecked.front().reason)};
  }
  const auto layout = std::ranges::find(report.findings, Rule::layout_mismatch, &Finding::rule);
  return {true,
          layout == report.findings.end() ? "all symbols resolve" : "all symbols resolve, but " + layout->headline};
}

constexpr int kOldestMinor = 7;
constexpr int kNewestMinor = 15;

/// The Pythons that the consumers run on, the likeliest first.
std::vector<std::string> pythons_of(const MatchRequest& request) {
  if (!request.choice.python.empty()) {
    if (request.choice.python.starts_with("3.") && parse_python_version(request.choice.python))
      return {request.choice.python};
    throw Error("--python: " + code(request.choice.python) + " is no version of Python 3, such as 3.12",
                Error::Kind::usage);
  }
  int oldest = kOldestMinor;
  for (const auto& consumer : request.consumers) {
    for (const auto& tag : consumer.tags) {
      const auto parts = split(tag, '-');
      const auto minor =
          parts[0].starts_with("cp3") && parts.size() > 1 ? parse_unsigned(parts[0].substr(3)) : std::nullopt;
      if (minor && parts[1] != "abi3") return {fmt::format("3.{}", *minor)};
      if (minor && *minor <= kNewestMinor) oldest = static_cast<int>(*minor);
    }
  }
  std::vector<std::string> pythons;
  for (int minor = kNewestMinor; minor >= oldest; --minor) pythons.push_back(fmt::format("3.{}", minor));
  std::ranges::stable_partition(pythons, [](const std::string& python) { return python == Interpreter().python; });
  return pythons;
}

std::string platform_of(const MatchRequest& request) {
  std::string problem = "it holds no ELF file for x86-64 or aarch64";
  for (const auto& consumer : request.consumers) {
    for (const auto& reading : consumer.read_elf(consumer.binaries())) {
      if (!reading.problem.empty()) problem = reading.problem;
      if (!reading.facts || (reading.facts->machine != "x86_64" && reading.facts->machine != "aarch64")) continue;
      return reading.facts->machine;
    }
  }
  const auto name = request.consumers.empty() ? "the consumer" : request.consumers.front().label();
  throw Error(fmt::format("{}: {}", name, problem));
}

Requirement wanted_releases(const std::string& against) {
  try {
    auto requirement = parse_requirement(against);
    if (!requirement.url.empty()) throw Error("give a distribution's name, not a URL");
    return requirement;
  } catch (const Error& error) {
    throw Error(std::string("--against: ") + error.what(), Error::Kind::usage);
  }
}

class Matcher {
 public:
  Matcher(const Readers& readers, const MatchRequest& request)
      : readers_(readers), python_(readers.python), request_(request) {}

  MatchReport run() {
    list_releases();
    auto& releases = match_.releases;
    std::vector<std::shared_ptr<const Package>> packages(releases.size());
    const auto open = [&](std::size_t i) {
      try {
        if (!candidates_[i].is_wheel()) throw Error("it has only a source archive, and abibot builds nothing");
        packages[i] = python_.open(candidates_[i].file);
      } catch (const Error& error) {
        releases[i].reason = error.what();
      }
    };
    parallel_fetch(releases.size(), open);

    std::map<std::string, std::size_t> first_with;
    std::vector<std::size_t> original(releases.size());
    for (std::size_t i = 0; i < releases.size(); ++i) {
      if (!packages[i]) continue;
      libraries_.merge(libraries_of(*packages[i]));
      original[i] = first_with.try_emplace(python_.binaries_digest(candidates_[i].file), i).first->second;
    }
    linked_ = std::ranges::any_of(request_.consumers, [&](const Package& each) { return needs_any(each, libraries_); });
    parallel_for(releases.size(), [&](std::size_t i) {
      if (!packages[i] || original[i] != i) return;
      auto fit = judge(packages[i]);
      releases[i].fits = fit.fits;
      releases[i].reason = std::move(fit.reason);
    });
    std::vector<std::size_t> fitting;
    for (std::size_t i = 0; i < releases.size(); ++i) {
      if (releases[i].fits == true) fitting.push_back(i);
    }
    for (const std::size_t i : fitting) releases[i].reason += layout_doubt(*packages[i], *packages[fitting.back()]);
    for (std::size_t i = 0; i < releases.size(); ++i) {
      if (!packages[i] || original[i] == i) continue;
      const auto& same = releases[original[i]];
      releases[i].fits = same.fits;
      releases[i].reason = fmt::format("{} (the same binaries as {})", same.reason, same.version);
    }
    match_.summary = summary();
    return std::move(match_);
  }

 private:
  void list_releases() {
    const auto requirement = wanted_releases(request_.choice.against);
    const auto specifier = parse_specifier(requirement.specifier);
    const auto pythons = pythons_of(request_);
    match_.name = requirement.name;
    interpreter_ = {pythons.front(), platform_of(request_)};
    std::map<PythonVersion, Release, std::greater<>> by_version;
    for (const auto& version : pythons) {
      for (const auto& release : python_.releases(match_.name, {}, {version, interpreter_.platform}).releases) {
        auto& known = by_version.try_emplace(release.version, release).first->second;
        if (!known.is_wheel()) known = release;
      }
    }
    std::vector<Release> all;
    all.reserve(by_version.size());
    for (const auto& [version, release] : by_version) all.push_back(release);
    candidates_ = allowed_releases(all, specifier, request_.choice.pre);
    for (const Release& each : candidates_) match_.releases.push_back({to_string(each.version), each.file.filename});

    const auto& list = python_.releases(match_.name, {}, interpreter_);
    match_.looked_in = list.looked_in;
    for (const auto& failure : list.failures)
      match_.unchecked.push_back({failure.source, failure.reason, {}, unchecked_kind(failure.kind)});
    why_none_ = why_no_release(list, specifier, interpreter_);
  }

  /// What the release itself lacks is in the wheels that it depends on, which are not installed here.
  bool involves_release(const Finding& finding) const {
    if (finding.rule == Rule::missing_library)
      return finding.subject != match_.name && libraries_.contains(finding.library);
    if (finding.subject == match_.name) return !finding.related.empty() || finding.rule == Rule::missing_version;
    return has(finding.related, match_.name) || (finding.related.empty() && finding.rule == Rule::missing_symbol);
  }

  Fit judge(const std::shared_ptr<const Package>& release) const {
    if (!linked_) return {.reason = fmt::format("{} needs none of its libraries", consumer_name())};
    try {
      for (const auto& consumer : request_.consumers) {
        if (const auto finding = rule_out(consumer, *release)) return {false, obstacle_clause(*finding)};
      }
    } catch (const Error& error) {
      return {.reason = error.what()};
    }
    Environment environment = request_.environment;
    environment.interpreter = interpreter_;
    Installed& tried = environment.distributions[match_.name] =
        installed_package(release, Installed::Origin::given, interpreter_);
    tried.step = std::numeric_limits<std::size_t>::max();
    Report report =
        check(readers_, environment, {.moved = {match_.name}, .affected = request_.keys, .loading_only = true});
    std::erase_if(report.findings, [&](const Finding& finding) { return !involves_release(finding); });
    return fit_from(report);
  }

  /// A consumer that does not say what it was built with may date from the oldest release that fits.
  std::string layout_doubt(const Package& release, const Package& oldest) const {
    if (&release == &oldest || !release.include_folder || !oldest.include_folder) return {};
    for (const auto& consumer : request_.consumers) {
      if (stated_build(python_.sources().config, consumer, match_.name).known) continue;
      const Report report = check_layout(python_.sources(), consumer, {release}, {oldest});
      const auto worst = std::ranges::max_element(report.findings, {}, &Finding::severity);
      if (worst == report.findings.end()) continue;
      return fmt::format(", but if it was built with {}, {} has another layout", oldest.version, code(worst->entity));
    }
    return {};
  }

  std::string consumer_name() const { return request_.consumers.front().label(); }

  std::string summary() const {
    if (match_.releases.empty()) return fmt::format("There is no release of {} to try: {}.", match_.name, why_none_);
    if (!linked_ && !libraries_.empty()) return fmt::format("{} needs no library of {}.", consumer_name(), match_.name);
    std::vector<std::string> fitting;
    std::size_t open = 0;
    for (const auto& release : match_.releases) {
      if (release.fits == true) fitting.push_back(release.version);
      open += release.fits ? 0 : 1;
    }
    const auto rest = open > 0 ? fmt::format(" {} could not be checked.", counted(open, "release")) : "";
    if (fitting.empty()) {
      return fmt::format("No release of {} in {} {} {}.{}", match_.name, prose_list(match_.looked_in, "or"),
                         open > 0 ? "is known to fit" : "fits", consumer_name(), rest);
    }
    const auto built_for = open > 0              ? ""
                           : fitting.size() == 1 ? ", so it was probably built for that one"
                                                 : ", so it was probably built for one of those";
    return fmt::format("{} fits {} {}{}.{}", consumer_name(), match_.name, prose_list(fitting), built_for, rest);
  }

  const Readers& readers_;
  const PythonSource& python_;
  const MatchRequest& request_;
  Interpreter interpreter_;
  MatchReport match_;
  /// One for each of `match_.releases`.
  std::vector<Release> candidates_;
  std::string why_none_;
  /// Those of every release.
  Names libraries_;
  bool linked_ = false;
};

}  // namespace

MatchReport enumerate_releases(const Readers& readers, const Environment& environment, const Names& consumers,
                               const ReleaseChoice& choice) {
  MatchRequest request{environment, consumers, {}, choice};
  for (const auto& key : consumers) request.consumers.push_back(*environment.find(key)->package);
  return Matcher(readers, request).run();
}

}  // namespace abibot
