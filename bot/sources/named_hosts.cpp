#include "bot/sources/named_hosts.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <mutex>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

bool is_authority_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.' || letter == '-' || letter == ':';
}

void add_named_host(std::set<std::string>& hosts, std::string_view authority) {
  authority = authority.substr(0, authority.find_last_not_of(".:") + 1);
  if (authority.ends_with(":443")) authority.remove_suffix(4);
  if (!authority.empty()) hosts.insert(lower(authority));
}

/// The authority of the URL whose `://` the text follows.
std::string_view leading_authority(std::string_view text) {
  constexpr std::size_t kLongestAuthority = 2048;
  text = text.substr(0, kLongestAuthority);
  text = text.substr(0, text.find_first_of("/ \t\r\n\"'"));
  text.remove_prefix(text.rfind('@') + 1);
  const std::size_t bracket = text.starts_with('[') ? text.find(']') + 1 : 0;
  return {text.begin(), std::find_if_not(text.begin() + bracket, text.end(), is_authority_letter)};
}

/// The word that the text ends in, if that can be a registry. `${NAME:-` is no part of it, and a path's part is none.
std::string_view trailing_registry(std::string_view text) {
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_authority_letter).base();
  std::string_view word(start, text.end());
  if (start != text.begin() && start[-1] == '/') return {};
  if (const auto fallback = word.find(":-"); fallback != std::string_view::npos) word.remove_prefix(fallback + 2);
  const bool is_host = word.find_first_of(".:") != std::string_view::npos || word == "localhost";
  return is_host && !word.starts_with('.') && !word.ends_with(':') ? word : "";
}

/// The files that builds read come first, so that the search seldom reaches the source code.
bool is_source_code(const GitFile& file) {
  constexpr std::array kSuffixes = {".py", ".c", ".cc", ".cpp", ".cu", ".h", ".hpp", ".cuh", ".rs", ".go", ".json"};
  return std::ranges::any_of(kSuffixes, [&](const char* suffix) { return file.path.ends_with(suffix); });
}

class CommitHosts {
 public:
  CommitHosts(GitRepository repository, std::string commit)
      : repository_(std::move(repository)), commit_(std::move(commit)) {}

  bool names(const std::string& host) {
    const std::lock_guard lock(mutex_);
    if (!files_) {
      files_ = repository_.list(commit_);
      std::ranges::stable_sort(*files_, {}, is_source_code);
    }
    while (!hosts_.contains(host) && next_ < files_->size()) read((*files_)[next_++]);
    return hosts_.contains(host);
  }

 private:
  void read(const GitFile& file) {
    constexpr std::size_t kBinaryProbe = 8000;
    try {
      const std::string text = repository_.read(file);
      if (!contains(text.substr(0, kBinaryProbe), {"\0", 1})) hosts_.merge(hosts_named_in(text));
    } catch (const Error&) {
      return;  // A file that is too large, or that a partial clone lacks, vouches for no host.
    }
  }

  GitRepository repository_;
  std::string commit_;
  std::mutex mutex_;
  std::optional<std::vector<GitFile>> files_;
  std::size_t next_ = 0;
  std::set<std::string> hosts_;
};

}  // namespace

std::set<std::string> hosts_named_in(std::string_view text) {
  std::set<std::string> hosts;
  for (auto slash = text.find('/'); slash != std::string_view::npos; slash = text.find('/', slash + 1)) {
    const auto before = text.substr(0, slash);
    add_named_host(hosts,
                   before.ends_with(":/") ? leading_authority(text.substr(slash + 1)) : trailing_registry(before));
  }
  for (const auto line : split_lines(text)) {
    if (!contains(line, "REGISTRY") && !contains(line, "registry")) continue;
    add_named_host(hosts, trailing_registry(line.substr(0, line.find_last_not_of("\"'}, \t") + 1)));
  }
  return hosts;
}

HostTest hosts_of_commit(const GitRepository& repository, const std::string& commit) {
  return [search = std::make_shared<CommitHosts>(repository, commit)](const std::string& host) {
    return search->names(host);
  };
}

}  // namespace abibot
