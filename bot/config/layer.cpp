#include "bot/config/layer.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/secrets/url_login.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/config/setting.hpp"
#include "bot/config/values.hpp"

namespace abibot {
namespace {

constexpr std::uint64_t kLargestCacheMb = std::uint64_t{1} << 30;
constexpr std::size_t kMostBuildsOfRule = 256;

std::map<int, std::string> texts_by_major(const Setting& all) {
  std::map<int, std::string> texts;
  all.each([&](const std::string& key, const Setting& value) {
    const auto major = key.size() <= 4 ? parse_unsigned(key) : std::nullopt;
    if (!major) value.refuse("must be named by a major version, such as `2`");
    texts[static_cast<int>(*major)] = value.text();
  });
  return texts;
}

void read_lockstep(const Setting& value, Lockstep& lockstep) {
  const auto wheels = [&](const Setting& all) {
    using enum Lockstep::Match;
    const std::map<std::string, Lockstep::Match> matches = {
        {"exact", exact}, {"prefix", prefix}, {"release", release}, {"at-most", at_most}};
    lockstep.wheels.clear();
    all.each([&](const std::string& name, const Setting& written) {
      const auto match = matches.find(written.text(lower));
      if (match == matches.end()) written.refuse("must be `exact`, `prefix`, `release` or `at-most`");
      lockstep.wheels[normalize_name(name)] = match->second;
    });
  };
  value.read({{"wheels", wheels},
              Setting::key("since", lockstep.since, config_value::python_version),
              Setting::key("unless", lockstep.unless)});
}

class LayerReader {
 public:
  LayerReader(Config& config, const ConfigLayer& layer) : config_(config), layer_(layer) {}

  void read(const Setting& root) {
    root.read({
        {"libraries", [&](const Setting& all) { all.each([&](auto& name, auto& one) { library(name, one); }); }},
        {"sources", [&](const Setting& value) { sources(value); }},
        {"targets", [&](const Setting& all) { all.each([&](auto& pattern, auto& one) { target(pattern, one); }); }},
        {"images", [&](const Setting& all) { all.each([&](auto& reference, auto& one) { image(reference, one); }); }},
        Setting::key("verify", config_.verify),
        {"stale",
         [&](const Setting& value) {
           value.read({Setting::key("schedule", config_.stale_schedule, config_value::schedule)});
         }},
        Setting::key("gpus", config_.gpus, config_value::gpu),
        {"fail_on", [&](const Setting& value) { fail_on(value); }},
        {"comment", [&](const Setting& value) { comment(value); }},
        {"rules", [&](const Setting& all) { all.each([&](auto& name, auto& one) { rule(name, one); }); }},
        {"waive", [&](const Setting& all) { std::ranges::for_each(all.items(), [&](auto& one) { waiver(one); }); }},
        {"allow_hosts",
         [&](const Setting& all) {
           for (const auto& host : operators(all).texts(config_value::host)) add_once(config_.allow_hosts, host);
         }},
        {"listed_hosts_only",
         [&](const Setting& flag) {
           config_.listed_hosts_only = operators(flag).text(config_value::boolean) == "true";
         }},
        {"credentials",
         [&](const Setting& all) {
           std::ranges::for_each(operators(all).items(), [&](auto& one) { credential(one); });
         }},
        {"cache_size_mb", [&](const Setting& value) { cache_size(operators(value)); }},
    });
  }

 private:
  Setting operators(Setting value) const {
    if (!layer_.trusted) value.refuse("may be set only in the operator's configuration (`--config`)");
    return value;
  }

  std::string url(std::string_view text) {
    const std::string scheme = lower(text.substr(0, text.find("://")));
    if (!contains(text, "://") || (scheme != "http" && scheme != "https")) throw Error("must be an http or https URL");
    const auto rest = text.substr(scheme.size() + 3);
    const auto authority = rest.substr(0, rest.find_first_of("/?#"));
    if (find_url_login(text)) throw Error("must not hold a user or password; the operator's `credentials` do that");
    if (authority.empty() || authority.starts_with('*')) throw Error("must be a URL with a host");
    const std::string host = config_value::host(authority);
    if (layer_.trusted) add_once(config_.allow_hosts, host);
    return scheme + "://" + std::string(rest);
  }

  std::string local_path(std::string_view text) const {
    if (!layer_.trusted) throw Error("must be an http or https URL: only the operator's configuration may name a path");
    return (layer_.folder / text).lexically_normal().string();
  }

  std::string url_or_path(std::string_view text) {
    if (text.starts_with("file://")) return local_path(text.substr(7));
    return contains(text, "://") || text.starts_with("git@") ? url(text) : local_path(text);
  }

  void library(const std::string& name, const Setting& value) {
    Library& entry = config_.libraries[lower(name)];
    entry.name = lower(name);
    value.read({
        Setting::key("git", entry.git, [&](auto text) { return url_or_path(text); }),
        Setting::key("tags", entry.tags),
        Setting::key("headers", entry.headers, config_value::inner_path),
        Setting::key("include", entry.include, config_value::inner_path),
        Setting::key("defines", entry.defines, config_value::macro),
        Setting::key("language", entry.language, config_value::language),
        Setting::key("standard", entry.standard, config_value::standard),
        Setting::key("versioned", entry.versioned),
        Setting::key("refs", entry.refs, lower),
        Setting::key("crates", entry.crates),
        Setting::key("crate_path", entry.crate_path, config_value::inner_path),
        Setting::key("build_check", entry.build_check),
        Setting::key("bundled_with", entry.bundled_with),
        Setting::key("bundled_unless", entry.bundled_unless),
        Setting::key("wheels", entry.wheels, normalize_name),
        Setting::key("wheel_refs", entry.wheel_refs, lower),
        Setting::key("companions", entry.companions, normalize_name),
        Setting::key("build_labels", entry.build_labels, lower),
        Setting::key("backend_index", entry.backend_index),
        Setting::key("backend_wheels", entry.backend_wheels, normalize_name),
        Setting::key("module", entry.module),
        Setting::key("preloads", entry.preloads),
        Setting::key("sonames", entry.sonames),
        Setting::key("optional", entry.optional),
        Setting::key("globals", entry.globals),
        Setting::key("common", entry.common),
        {"lockstep", [&](const Setting& check) { read_lockstep(check, entry.lockstep); }},
        Setting::key("dlopen", entry.dlopen),
        Setting::key("api_tables", entry.api_tables),
        {"api_modules", [&](const Setting& all) { entry.api_modules = texts_by_major(all); }},
        Setting::key("umbrella", entry.umbrella, config_value::inner_path),
        Setting::key("umbrella_include", entry.umbrella_include, config_value::inner_path),
    });
  }

  void sources(const Setting& value) {
    SourceAddresses& addresses = config_.sources;
    const auto mirror = [&](const std::string& registry, const Setting& address) {
      addresses.images[lower(registry)] = address.text([&](auto text) { return url(text); });
    };
    value.read({
        Setting::key("python", addresses.python, [&](auto text) { return url_or_path(text); }),
        Setting::key("cargo", addresses.cargo,
                     [&](auto text) { return url_or_path(text.substr(text.starts_with("sparse+") ? 7 : 0)); }),
        {"images", [&](const Setting& all) { all.each(mirror); }},
    });
    if (!layer_.trusted) return;
    for (const auto& address : addresses.python) keep_secrets_in("--index-url " + address);
    keep_secrets_in("--index-url " + addresses.cargo);
  }

  void target(const std::string& pattern, const Setting& value) {
    const auto known = std::ranges::find(config_.targets, pattern, &TargetRule::pattern);
    TargetRule& rule = known != config_.targets.end() ? *known : config_.targets.emplace_back(TargetRule{pattern});
    value.read({
        Setting::key("files", rule.files, config_value::inner_path),
        Setting::key("cuda", rule.cuda, config_value::dotted_numbers),
        Setting::key("python", rule.python, config_value::dotted_numbers),
        Setting::key("platform", rule.platforms, config_value::platform),
        Setting::key("dockerfile", rule.dockerfile, config_value::inner_path),
        Setting::key("stage", rule.stage, lower),
        {"args", [&](const Setting& all) { all.each([&](auto& name, auto& one) { rule.args[name] = values(one); }); }},
        Setting::key("ignore", rule.ignore),
    });
    rule.location = {layer_.file, value.line()};
    if (!rule.dockerfile.empty() && pattern.find_first_of("*?[") != std::string::npos) {
      value.refuse("has a `dockerfile`, so it must be a name and not a glob");
    }
    if (rule.dockerfile.empty() && (!rule.stage.empty() || !rule.args.empty())) {
      value.refuse("needs a `dockerfile` beside `stage` or `args`");
    }
    std::size_t builds = std::max<std::size_t>(rule.platforms.size(), 1);
    for (const auto& [name, given] : rule.args) {
      builds *= given.size();
      if (builds > kMostBuildsOfRule) value.refuse(fmt::format("states more than {} builds", kMostBuildsOfRule));
    }
  }

  std::vector<BuildArgument> values(const Setting& value) const {
    std::vector<BuildArgument> found;
    // The operator's file is not in the repository, so no patch can edit it.
    for (const Setting& item : value.items()) {
      found.push_back({item.text(), {layer_.file, item.line(), layer_.trusted ? 0 : item.column()}});
    }
    if (found.empty()) value.refuse("needs a value; write `\"\"` for an empty one");
    return found;
  }

  void rule(const std::string& written, const Setting& value) {
    std::vector<std::string> names;
    for (const Rule known : all_rules()) names.emplace_back(to_string(known));
    const auto name = std::ranges::find(names, normalize_name(written));
    if (name == names.end()) {
      const auto nearest = nearest_word(written, names);
      value.refuse(nearest ? "is no rule; did you mean " + code(*nearest) + "?"
                           : "is no rule; the rules are " + join(names, ", "));
    }
    const std::map<std::string, std::optional<Severity>> levels = {{"off", std::nullopt},
                                                                   {"false", std::nullopt},
                                                                   {"note", Severity::note},
                                                                   {"warning", Severity::warning},
                                                                   {"error", Severity::error}};
    const auto level = levels.find(value.text(lower));
    if (level == levels.end()) value.refuse("must be `off`, `note`, `warning` or `error`");
    config_.rules[all_rules()[static_cast<std::size_t>(name - names.begin())]] = level->second;
  }

  void image(const std::string& reference, const Setting& value) {
    const auto ships = [&](const std::string& name, const Setting& version) {
      if (version.text().empty()) version.refuse("needs a version");
      config_.images[reference][normalize_name(name)] = version.text(config_value::python_version);
    };
    value.read({{"ships", [&](const Setting& all) {
                   config_.images.try_emplace(reference);
                   all.each(ships);
                 }}});
  }

  void fail_on(const Setting& value) {
    const std::map<std::string, FailOn> levels = {{"warning", FailOn::warning},
                                                  {"incomplete", FailOn::incomplete},
                                                  {"error", FailOn::error},
                                                  {"never", FailOn::never}};
    const auto level = levels.find(value.text(lower));
    if (level == levels.end()) value.refuse("must be `warning`, `incomplete`, `error` or `never`");
    config_.fail_on = level->second;
  }

  void comment(const Setting& value) {
    if (value.text() != "always" && value.text() != "problems") value.refuse("must be `always` or `problems`");
    config_.comment = value.text() == "always" ? CommentOn::always : CommentOn::problems;
  }

  void waiver(const Setting& value) {
    Waiver entry{.location = {layer_.file, value.line()}};
    value.read({
        Setting::key("id", entry.id, config_value::finding_id),
        Setting::key("reason", entry.reason),
        Setting::key("until", entry.until, config_value::date),
    });
    if (entry.id.empty() || entry.reason.empty()) value.refuse("needs an `id` and a `reason` in each entry");
    config_.waivers.push_back(std::move(entry));
  }

  void credential(const Setting& value) {
    Credential entry;
    value.read({
        Setting::key("host", entry.host, config_value::host),
        Setting::key("username", entry.username),
        Setting::key("secret_env", entry.secret_env),
        Setting::key("secret_file", entry.secret_file, [&](auto text) { return local_path(text); }),
        Setting::key("repositories", entry.repositories),
    });
    if (entry.host.empty() || contains(entry.host, "*")) value.refuse("needs one `host`, without `*`, in each entry");
    if (entry.secret_env.empty() == entry.secret_file.empty()) {
      value.refuse("needs either `secret_env` or `secret_file` in each entry");
    }
    add_once(config_.allow_hosts, entry.host);
    config_.credentials.push_back(std::move(entry));
  }

  void cache_size(const Setting& value) {
    const auto size = parse_unsigned(value.text()).value_or(0);
    if (size == 0 || size > kLargestCacheMb) value.refuse("must be a whole number of megabytes, at least 1");
    config_.cache_size_mb = size;
  }

  Config& config_;
  const ConfigLayer& layer_;
};

}  // namespace

void apply_layer(Config& config, const DataNode& document, const ConfigLayer& layer) {
  LayerReader(config, layer).read(Setting(document));
}

}  // namespace abibot
