#include "bot/jobs/doctor.hpp"

#include <array>
#include <functional>

#include <fmt/format.h>

#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/fetch_queue.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/app.hpp"
#include "bot/jobs/job.hpp"
#include "bot/sources/git_server.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

using State = Diagnosis::State;

constexpr std::chrono::seconds kProbeTimeout{10};

/// `probe` returns what it saw, or throws.
Diagnosis examine(const std::string& subject, const std::function<std::string()>& probe) {
  try {
    return {subject, State::ok, probe()};
  } catch (const std::exception& error) {
    return {subject, State::failed, error.what()};
  }
}

std::string probe_cache(const Sources& sources) {
  const std::filesystem::path folder = sources.cache.folder("doctor");
  write_file(folder / "probe", "probe");
  const std::uintmax_t free_mb = std::filesystem::space(folder).available >> 20;
  std::filesystem::remove_all(folder);
  return fmt::format("can be written; {} MB are free, and the limit is {} MB", free_mb, sources.config.cache_size_mb);
}

// A program that turns down an unknown task has started, and has set its limits and its system call filter.
std::string probe_program(const std::string& program) {
  try {
    run_task({.name = "doctor", .program = program});
  } catch (const Error& error) {
    if (!std::string_view(error.what()).ends_with("has no task doctor")) throw;
  }
  return "starts in its sandbox";
}

struct SourceProbe {
  std::string subject;
  std::string address;
  /// What to ask for below the address.
  std::string path;
  /// A status beside 2xx that shows a working source.
  int also_fine = 0;
};

std::vector<SourceProbe> source_probes(const Config& config) {
  std::vector<SourceProbe> probes;
  probes.reserve(config.sources.python.size());
  for (const std::string& index : config.sources.python) probes.push_back({"Python index", index, ""});
  if (!config.sources.cargo.empty()) probes.push_back({"Cargo index", config.sources.cargo, "/config.json"});
  // A registry asks everyone for a token first.
  for (const auto& [registry, mirror] : config.sources.images)
    probes.push_back({"mirror of " + registry, mirror, "/v2/", 401});
  for (const auto& [name, library] : config.libraries) {
    if (!library.git.empty()) probes.push_back({"git of " + name, library.git, std::string(kGitAdvertisement)});
  }
  return probes;
}

Diagnosis examine_source(const Sources& sources, const SourceProbe& probe) {
  const std::string& address = probe.address;
  if (is_url(address) && sources.settings.offline)
    return {probe.subject, State::unchecked, display_url(address) + ": offline"};
  return examine(probe.subject, [&] {
    if (!is_url(address)) {
      if (!std::filesystem::is_directory(address)) throw Error(address + " is not a folder");
      return address + " is a folder";
    }
    const std::string stem = probe.path.empty() ? address : without_final_slash(address);
    // An index's front page can be huge, and its first bytes prove enough.
    struct Answered {};
    try {
      const HttpResponse response =
          sources.http.stream({.url = stem + probe.path, .headers = {kGitUserAgent}, .timeout = kProbeTimeout},
                              {[](std::string_view) { throw Answered{}; }});
      if (!response.ok() && response.status != probe.also_fine) throw response.error();
    } catch (const Answered&) {
      return display_url(address) + " answers";
    }
    return display_url(address) + " answers";
  });
}

Diagnosis examine_identity(const ForgeAccount& account) {
  if (account.options().credentials.is_app()) {
    return examine("credentials", [&] {
      const std::vector<std::string> missing = missing_app_grants(account.session());
      if (!missing.empty()) throw Error("the App lacks " + prose_list(missing));
      const std::size_t count = account.installed_repositories().size();
      if (count == 0) throw Error("the App is installed on no repository");
      return "the App has its permissions and events, and is installed on " +
             counted(count, "repository", "repositories");
    });
  }
  try {
    return {"credentials", State::ok, "the token is that of " + code(token_user(account.session(), {}))};
  } catch (const ForgeError& error) {
    if (error.status() != 403 || error.passing()) return {"credentials", State::failed, error.what()};
    return {"credentials", State::unchecked, "the forge does not say whose token this is, as is usual in a workflow"};
  } catch (const Error& error) {
    return {"credentials", State::failed, error.what()};
  }
}

std::vector<Diagnosis> examine_repository(const ForgeAccount& account, const Settings& settings,
                                          const std::string& name) {
  const Job job = open_job(account, settings, {.name = name});
  std::vector<Diagnosis> found = {examine("repository", [&] {
    // An App's permissions are its own, and the repository's entry says nothing of them.
    const bool may_push = job.forge->refresh_repository().value_or(true);
    if (!may_push && !account.options().credentials.is_app())
      throw Error("the token has no write access to " + name + ", which a status needs");
    return name + " is open to abibot";
  })};
  if (found.front().state == State::failed) return found;
  found.push_back(examine("git access", [&] {
    const Login login = job.forge->git_login();
    const HttpResponse response = Http({.hosts = {login.host}})
                                      .send({.url = job.forge->clone_url() + std::string(kGitAdvertisement),
                                             .authorization = login.authorization()});
    if (!response.ok()) throw response.error();
    return job.forge->clone_url() + " can be fetched";
  }));
  found.push_back(examine(std::string(kRepositoryConfig), [&] {
    const Config config = default_branch_config(job);
    return "loads or is absent; the stale report is " +
           (config.stale_schedule.empty() ? "off" : "due at " + code(config.stale_schedule));
  }));
  return found;
}

std::vector<Diagnosis> examine_forge(const Settings& settings, ForgeOptions options, const std::string& repository) {
  options.credentials = read_forge_credentials();
  if (options.credentials.empty()) {
    return {{"credentials", State::unchecked,
             "none are set; to post, abibot needs ABIBOT_TOKEN, or ABIBOT_APP_ID with ABIBOT_APP_KEY_FILE"}};
  }
  const ForgeAccount account(std::move(options));
  const bool has_secret = !read_secret("ABIBOT_WEBHOOK_SECRET").empty();
  std::vector<Diagnosis> found = {
      {"webhook secret", has_secret ? State::ok : State::unchecked,
       has_secret ? "is set" : "ABIBOT_WEBHOOK_SECRET is not set; `abibot serve` needs it"}};
  found.push_back(settings.offline ? Diagnosis{"credentials", State::unchecked, "offline"} : examine_identity(account));
  if (!repository.empty() && !settings.offline && found.back().state != State::failed) {
    extend(found, examine_repository(account, settings, repository));
  }
  for (Diagnosis& diagnosis : found) diagnosis.detail = account.conceal(diagnosis.detail);
  return found;
}

}  // namespace

std::vector<Diagnosis> diagnose(const Settings& settings, ForgeOptions options, const std::string& repository) {
  std::vector<Diagnosis> found;
  for (const std::string program : {"abibot-parse", "abibot-clang", "abibot-fetch"}) {
    found.push_back(examine(program, [&] { return probe_program(program); }));
  }
  std::optional<Sources> sources;
  found.push_back(examine("configuration", [&] {
    sources.emplace(settings, load_config(std::nullopt, settings.config_file));
    return "loads, with " + counted(sources->config.libraries.size(), "library", "libraries");
  }));
  if (sources) {
    found.push_back(examine("cache", [&] { return probe_cache(*sources); }));
    const std::vector<SourceProbe> probes = source_probes(sources->config);
    std::vector<Diagnosis> answers(probes.size());
    parallel_fetch(probes.size(), [&](std::size_t index) { answers[index] = examine_source(*sources, probes[index]); });
    extend(found, answers);
  }
  try {
    extend(found, examine_forge(settings, std::move(options), repository));
  } catch (const Error& error) {
    found.push_back({"forge", State::failed, error.what()});
  }
  return found;
}

std::string_view to_string(Diagnosis::State state) {
  constexpr std::array<std::string_view, 3> kNames = {"ok", "unchecked", "failed"};
  return kNames.at(static_cast<std::size_t>(state));
}

}  // namespace abibot
