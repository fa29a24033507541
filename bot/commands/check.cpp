#include "bot/commands/check.hpp"

#include <filesystem>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/base/text/today.hpp"
#include "bot/compare/linked_crates.hpp"
#include "bot/compare/settle.hpp"
#include "bot/compare/target.hpp"
#include "bot/environment/local/prefix.hpp"
#include "bot/environment/realise.hpp"
#include "bot/rules/check.hpp"
#include "bot/solve/mend.hpp"
#include "bot/sources/oci/image_name.hpp"

namespace abibot {
namespace {

Report check_whole(const Readers& readers, const Environment& environment) {
  Report report = check(readers, environment, whole_scope(readers.config, environment));
  apply_waivers(report, readers.config.waivers, today());
  report.installs = installs_of(environment);
  return report;
}

}  // namespace

Report check_repository(const Sources& sources, const GitRepository& repository, const std::string& commit,
                        const std::string& only_target) {
  const Readers readers(sources);
  const auto judge = [&](Snapshot snapshot) {
    choose_targets(snapshot, only_target);
    Judgement judgement = check_snapshot(readers, snapshot);
    apply_waivers(judgement.report, sources.config.waivers, today());
    return judgement;
  };
  const Snapshot snapshot = take_snapshot(sources, repository, commit);
  if (const auto extended = with_linked_crates(sources, {&snapshot}))
    return check_repository(*extended, repository, commit, only_target);
  Judgement judgement = judge(snapshot);
  if (snapshot.pins.targets.empty()) {
    judgement.report.unchecked.push_back({.what = "the repository",
                                          .reason = "no target was found in it; `abibot init` shows how to name one",
                                          .subject = {Subject::Kind::other, "targets"}});
  }
  mend_repository(readers, snapshot, judge, judgement);
  return std::move(judgement.report);
}

Report check_prefix(const Sources& sources, const std::filesystem::path& prefix) {
  const Readers readers(sources);
  const Environment environment = environment_of_prefix(sources.config, prefix);
  Report report = check_whole(readers, environment);
  mend_environment(readers, environment, report);
  return report;
}

Report check_image(const Sources& sources, const std::string& reference, const std::string& platform) {
  ImageName name;
  try {
    name = parse_image_name(reference);
  } catch (const Error& error) {
    throw Error(fmt::format("{} is {}", code(reference), error.what()), Error::Kind::usage);
  }
  const Readers readers(sources);
  const Target target{.platform = platform,
                      .image = Pin{PinKind::image, name.registry + "/" + name.repository, name.version}};
  Runtime runtime = read_runtime(readers.images, target);
  // Nothing is built from it, so an image that is not there is only an answer that could not be given.
  if (runtime.state != Runtime::State::read) return {.unchecked = {*runtime.gap}};
  return check_whole(readers, realise(readers, target, runtime).front());
}

}  // namespace abibot
