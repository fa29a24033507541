#include "bot/builds/repository.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/builds/survey.hpp"
#include "bot/builds/tree_change.hpp"
#include "bot/sources/cache.hpp"

namespace abibot {
namespace {

constexpr Limits kSurveyLimits{.time = std::chrono::seconds(60)};
/// After this many children have died, the commit is given up.
constexpr std::size_t kSurveyAttempts = 4;

struct SurveyedBase {
  std::string commit;
  /// Of its survey in the cache.
  std::string key;
  ConsultedFiles consulted;

  void serialize(auto& archive) { archive(commit, key, consulted); }
};

/// Asks children about one commit.
class CommitReader {
 public:
  CommitReader(const GitRepository& repository, const std::string& commit, const Config& config, const Cache* cache)
      : repository_(repository), commit_(commit), cache_(cache) {
    // The child gets nothing of the configuration that could hold a secret.
    request_.config.libraries = config.libraries;
    request_.config.targets = config.targets;
    // Any reader may change with the program, and what it keeps depends on the configuration.
    const std::string reader = sha256_hex(local_file_key("/proc/self/exe") + encode(request_.config));
    key_ = reader + repository.object_id(commit, "").value_or(commit);
    base_key_ = "base/" + reader + repository.path().string();
  }

  CommitSurvey survey_as_base() {
    const auto earlier = equal_base();
    if (const auto known = earlier ? cached("survey/" + earlier->key) : std::nullopt)
      return decode<CommitSurvey>(*known);
    CommitSurvey result = survey();
    store(base_key_, encode(SurveyedBase{commit_, key_, result.consulted}));
    return result;
  }

  ConsultedFiles consulted_as_base() {
    auto earlier = equal_base();
    return earlier ? std::move(earlier->consulted) : survey_as_base().consulted;
  }

  CommitSurvey survey() {
    if (const auto known = cached("survey/" + key_)) return decode<CommitSurvey>(*known);
    list_files();
    const std::string builds_key = "builds/" + digest_of_listing();
    if (const auto known = cached(builds_key)) {
      auto [digest, builds] = decode<std::pair<std::string, KnownBuilds>>(*known);
      if (digest == digest_of(builds.consulted)) request_.builds = std::move(builds);
    }
    const std::string answer = ask();
    auto result = decode<CommitSurvey>(answer);
    if (!std::exchange(request_.builds, std::nullopt))
      store(builds_key, encode(std::pair(digest_of(result.builds.consulted), result.builds)));
    store("survey/" + key_, answer);
    store("plans/" + key_, encode(result.plans));
    return result;
  }

  Target on_image(const Target& target, const BaseImage& image) {
    const std::string key = "target/" + sha256_hex(key_ + encode(std::pair(target.name, image)));
    if (const auto known = cached(key)) return decode<Target>(*known);
    const auto plans = cached("plans/" + key_);
    request_.plans = plans ? decode<TargetPlans>(*plans) : survey().plans;
    std::erase_if(request_.plans.targets, [&](const TargetPlan& plan) { return plan.stated.name != target.name; });
    if (request_.plans.targets.empty()) return target;
    request_.image = image;
    request_.reference = target.image ? image_reference(*target.image) : "";
    const std::string answer = ask();
    store(key, answer);
    return decode<Target>(answer);
  }

 private:
  /// The last base that was surveyed, if this commit would give the same. Most commits of a branch change no build.
  std::optional<SurveyedBase> equal_base() const {
    const auto stored = cached(base_key_);
    if (!stored) return std::nullopt;
    auto earlier = decode<SurveyedBase>(*stored);
    try {
      const TreeChange change{repository_, earlier.commit, commit_, repository_.changed_paths(earlier.commit, commit_)};
      if (change.touches_a_format(request_.config) || change.adds_or_removes_more_than_source() ||
          change.touches(earlier.consulted))
        return std::nullopt;
    } catch (const Error&) {
      // The repository no longer holds that commit.
      return std::nullopt;
    }
    return earlier;
  }

  std::optional<std::string> cached(const std::string& key) const {
    return cache_ == nullptr ? std::nullopt : cache_->get(key);
  }

  void store(const std::string& key, const std::string& bytes) const {
    if (cache_ != nullptr && lasting_) cache_->put(key, bytes);
  }

  void list_files() {
    files_ = repository_.list(commit_, "", {}, Submodules::include);
    std::ranges::sort(files_, {}, &GitFile::path);
    for (const GitFile& file : files_) {
      request_.listing.paths.push_back(file.path);
      if (file.link) request_.listing.links.insert(file.path);
      if (file.submodule) request_.listing.submodules[file.path] = file.blob;
    }
  }

  /// Readers may scan the names of all files but source code, which they reach only by asking for it.
  std::string digest_of_listing() const {
    FileListing listing = request_.listing;
    std::erase_if(listing.paths, is_source_file);
    return sha256_hex(local_file_key("/proc/self/exe") + encode(listing));
  }

  /// Changes if a file that was read does, or if one comes or goes that was asked for or lies in a listed folder.
  std::string digest_of(const ConsultedFiles& consulted) const {
    std::set<std::string_view> seen;
    std::string blobs;
    for (const GitFile& file : files_) {
      if (consulted.read.contains(file.path)) blobs += file.blob;
      for (std::string_view at = file.path; !at.empty(); at = folder_of(at)) {
        if (consulted.probed.contains(at) || consulted.listed.contains(folder_of(at))) seen.insert(at);
      }
    }
    return sha256_hex(blobs + encode(std::vector<std::string>(seen.begin(), seen.end())));
  }

  ServedFile serve(std::size_t index) {
    if (const auto blamed = blamed_.find(index); blamed != blamed_.end()) return blamed->second;
    last_served_ = index;
    try {
      return {repository_.read(files_.at(index))};
    } catch (const Error& error) {
      lasting_ = lasting_ && !error.out_of_reach();
      return {error.what(), error.kind()};
    }
  }

  /// If a child dies, the next is refused the file that it was last sent, so that a file costs only its own pins.
  std::string ask() {
    if (files_.empty()) list_files();
    const Task task{.name = "pins",
                    .request = encode(request_),
                    .limits = kSurveyLimits,
                    .serve = [&](ByteRange range, const Sink& sink) {
                      if (range.offset >= files_.size()) throw Error("the pins reader made a wrong request");
                      sink(encode(serve(range.offset)));
                    }};
    while (true) {
      try {
        last_served_.reset();
        return run_task(task);
      } catch (const Error& error) {
        // A child that has used up its time has cost a minute already.
        const std::size_t attempts = error.kind() == Error::Kind::limit ? 2 : kSurveyAttempts;
        if (!last_served_ || blamed_.size() + 1 >= attempts) throw;
        blamed_[*last_served_] = {error.what(), error.kind()};
        lasting_ = false;
      }
    }
  }

  const GitRepository& repository_;
  const std::string& commit_;
  const Cache* cache_;
  SurveyRequest request_;
  std::string key_;
  std::string base_key_;
  std::vector<GitFile> files_;
  std::optional<std::size_t> last_served_;
  std::map<std::size_t, ServedFile> blamed_;
  /// False once an absent blob or a child that died has shaped the answer, which may be different next time.
  bool lasting_ = true;
};

}  // namespace

RepositoryPins read_pins(const GitRepository& repository, const std::string& commit, const Config& config,
                         const Cache* cache) {
  return CommitReader(repository, commit, config, cache).survey().pins;
}

Target target_on(const GitRepository& repository, const std::string& commit, const Config& config, const Cache* cache,
                 const Target& target, const BaseImage& image) {
  const auto is_interpreted = [](const Step& step) {
    const auto* install = std::get_if<Install>(&step.action);
    return install != nullptr ? !install->stands_in : !std::holds_alternative<CopyFiles>(step.action);
  };
  const auto is_open = [](const std::string& folder) { return folder != "$LD_LIBRARY_PATH" && contains(folder, "$"); };
  if (std::ranges::none_of(target.recipe.steps, is_interpreted) && std::ranges::none_of(target.library_path, is_open) &&
      !target.ldconfig && target.python.empty()) {
    return target;
  }
  Target result = CommitReader(repository, commit, config, cache).on_image(target, image);
  // The survey has tied the crates and their SDKs to the target, which the image does not change.
  const auto is_tied = [](const Pin& pin) {
    return pin.kind == PinKind::crate || (pin.kind == PinKind::sdk && !pin.library.empty());
  };
  std::erase_if(result.pins, is_tied);
  std::ranges::copy_if(target.pins, std::back_inserter(result.pins), is_tied);
  result.cargo = target.cargo;
  return result;
}

RepositoryPins read_base_pins(const GitRepository& repository, const std::string& base, const Config& config,
                              const Cache* cache) {
  return CommitReader(repository, base, config, cache).survey_as_base().pins;
}

bool may_change_targets(const GitRepository& repository, const std::string& base, const std::string& head,
                        const Config& config, const Cache* cache) {
  std::vector<std::string> changed = repository.changed_paths(base, head);
  std::erase_if(changed, is_source_file);
  if (changed.empty()) return false;
  const TreeChange change{repository, base, head, std::move(changed)};
  // The head can come to differ only through something that the base has looked at.
  return change.touches_a_format(config) ||
         change.touches(CommitReader(repository, base, config, cache).consulted_as_base());
}

}  // namespace abibot
