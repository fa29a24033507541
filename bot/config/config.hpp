#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/build.hpp"
#include "abibot/location.hpp"
#include "abibot/report.hpp"

namespace abibot {

/// A check that a library makes at import: that other distributions, if they are installed, have its own version.
struct Lockstep {
  /// Local labels never count.
  enum class Match {
    exact,
    /// The other's version may go on, as `1.2.post1` does after `1.2`.
    prefix,
    /// Only the leading numbers count.
    release,
    /// The other's leading numbers may also be lower.
    at_most,
  };

  /// By normalised name.
  std::map<std::string, Match> wheels;
  /// The first release that checks; empty if all do.
  std::string since;
  /// The environment variable that turns the check off, if there is one.
  std::string unless;

  void serialize(auto& archive) { archive(wheels, since, unless); }
};

/// One upstream native library, seen through its SDK ref, crates and wheels.
struct Library {
  std::string name;

  /// A URL, or in the operator's configuration a local path.
  std::string git;
  /// How a bare version is spelled as a tag, such as `v{version}-1`. `{version}` and `v{version}` are always tried.
  std::vector<std::string> tags;
  /// The public header folders or files in `git`.
  std::vector<std::string> headers;
  /// Further include folders in `git`, macros, `c` or `c++`, and the standard. Each is found when it is not given.
  std::vector<std::string> include;
  std::vector<std::string> defines;
  std::string language;
  std::string standard;
  /// Globs over the entities whose old form a later release still serves, in a way that its headers do not show.
  std::vector<std::string> versioned;
  /// The context.yaml keys, Dockerfile ARGs and shell variables that hold the SDK ref, in lower case.
  std::vector<std::string> refs;

  std::vector<std::string> crates;
  /// The folder in `git` that stands in for the published crate when the registry does not answer.
  std::string crate_path;
  /// The command that shows a binding's compile errors.
  std::string build_check;
  /// Globs over the features with which a crate brings its own copy of the library, and the features and environment
  /// variables that make it take an installed one all the same.
  std::vector<std::string> bundled_with;
  std::vector<std::string> bundled_unless;

  /// Normalised distribution names. The first is the plain one; one that ends in `-cu13` serves that CUDA major.
  std::vector<std::string> wheels;
  /// The keys and variables that hold a version of the first wheel, in lower case.
  std::vector<std::string> wheel_refs;
  /// Distributions whose releases go together with this library's.
  std::vector<std::string> companions;
  /// The words beside its own name by which a wheel's local label states the release that it was built with.
  std::vector<std::string> build_labels;
  /// The index from which uv's `--torch-backend` takes `backend_wheels`. `{backend}` is replaced.
  std::string backend_index;
  std::vector<std::string> backend_wheels;
  /// The Python module to import. `{cuda_major}` is replaced.
  std::string module;
  /// Globs over file names: the libraries that importing `module` loads, which extensions find without a path.
  std::vector<std::string> preloads;
  /// Globs over the sonames that the library provides.
  std::vector<std::string> sonames;
  /// Wheels reach it through optional modules, and images hold second copies by design. So `sonames` only says whose a
  /// library is.
  bool optional = false;
  /// Globs over the libraries that importing it loads with RTLD_GLOBAL, so that extensions need not link them.
  std::vector<std::string> globals;
  /// Projects of every kind install it, so its pin is no sign of a native build, and a second copy is normal.
  bool common = false;
  Lockstep lockstep;
  /// Libraries that are opened by bare name, and so must be on the loader's path.
  std::vector<std::string> dlopen;
  /// For the headers in a wheel, an archive or an image: those that programs include, and the further include folders.
  std::vector<std::string> umbrella;
  std::vector<std::string> umbrella_include;
  /// For a C API that extensions fetch as tables of functions: the tables' names, and for each major version the Python
  /// module that serves them from then on.
  std::vector<std::string> api_tables;
  std::map<int, std::string> api_modules;

  void serialize(auto& archive) {
    archive(api_tables, api_modules);
    archive(optional, globals, common, lockstep);
    archive(name, git, tags, headers, include, defines, language, standard, versioned, refs, crates, crate_path,
            build_check, bundled_with, bundled_unless, wheels, wheel_refs, companions, build_labels, backend_index,
            backend_wheels, module, preloads, sonames, dlopen, umbrella, umbrella_include);
  }
};

struct SourceAddresses {
  /// Simple indexes, find-links pages, GitHub release pages, or folders of wheels.
  std::vector<std::string> python;
  /// A Cargo sparse index.
  std::string cargo;
  /// A registry's name and the URL of its mirror.
  std::map<std::string, std::string> images;

  void serialize(auto& archive) { archive(python, cargo, images); }
};

/// Where the operator keeps the secret for one host.
struct Credential {
  /// `host` or `host:port`.
  std::string host;
  /// With a user name the secret is a password, without one a bearer token.
  std::string username;
  std::string secret_env;
  std::string secret_file;
  /// Globs over `owner/name`: the repositories whose reviews may use it in the service.
  std::vector<std::string> repositories;

  void serialize(auto& archive) { archive(host, username, secret_env, secret_file, repositories); }
};

/// Settings for the targets whose names match `pattern`.
struct TargetRule {
  std::string pattern;
  std::vector<std::string> files;
  std::string cuda;
  std::string python;
  std::vector<std::string> platforms;
  /// If set, the rule states builds of this file: one for each combination of the values of `args` and `platforms`.
  std::string dockerfile;
  std::string stage;
  std::map<std::string, std::vector<BuildArgument>> args;
  /// Leaves out the targets, and the files, that `pattern` matches.
  bool ignore = false;
  Location location;

  void serialize(auto& archive) {
    archive(pattern, files, cuda, python, platforms, dockerfile, stage, args, ignore, location);
  }
};

struct Waiver {
  std::string id;
  std::string reason;
  /// The last day on which it holds, as `YYYY-MM-DD`; empty if it does not expire.
  std::string until;
  Location location;

  bool expired(std::string_view today) const { return !until.empty() && until < today; }
  void serialize(auto& archive) { archive(id, reason, until, location); }
};

/// The least verdict that fails a check.
enum class FailOn { warning, incomplete, error, never };

/// When a pull request that moves a native pin gets a comment, beside its check.
enum class CommentOn { always, problems };

struct Config {
  std::map<std::string, Library> libraries;
  SourceAddresses sources;
  /// The hosts that a review may always contact: the built-in ones and those that the operator's layer names anywhere.
  /// An entry is `host`, `host:port` or `*.suffix`.
  std::vector<std::string> allow_hosts;
  /// No other host is contacted, whoever names it.
  bool listed_hosts_only = false;
  std::vector<Credential> credentials;
  std::vector<TargetRule> targets;
  /// What an image, by its full reference, is stated to ship: distribution and version.
  std::map<std::string, std::map<std::string, std::string>> images;
  std::vector<std::string> verify;
  /// A cron expression in UTC; empty turns the report off.
  std::string stale_schedule;
  std::vector<std::string> gpus;
  FailOn fail_on = FailOn::error;
  CommentOn comment = CommentOn::always;
  /// The severity that the findings of a rule get in place of their own; nothing turns the rule off.
  std::map<Rule, std::optional<Severity>> rules;
  std::vector<Waiver> waivers;
  std::uint64_t cache_size_mb = 10240;

  void serialize(auto& archive) {
    archive(libraries, sources, allow_hosts, listed_hosts_only, credentials, targets, images, verify, stale_schedule,
            gpus, fail_on, comment, rules, waivers, cache_size_mb);
  }

  /// The entry that lists the crate or the normalised distribution name; null if none does.
  const Library* library_of_crate(std::string_view crate) const;
  const Library* library_of_wheel(std::string_view distribution) const;
  /// The entry whose wheel holds the distribution to its own version; null if none does.
  const Library* library_in_lockstep(const std::string& distribution) const;
  /// The environment variables that a rule asks about, beside the loader's path.
  std::vector<std::string> run_time_variables() const;
};

inline constexpr std::string_view kRepositoryConfig = ".github/abibot.yaml";

/// Merges the built-in catalogue, the text of a repository's configuration and the operator's file, key by key.
/// Throws a usage Error that names the file, the line and the cause.
Config load_config(const std::optional<std::string>& repository_text, const std::filesystem::path& operator_file);

/// The part of `load_config` that runs in the parsing child: the bytes of a repository's file to an encoded YAML tree.
std::string parse_repository_config(std::string_view bytes);

}  // namespace abibot
