#include "bot/sources/git_protocol.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr std::string_view kFlush = "0000";
constexpr std::string_view kDelimiter = "0001";
constexpr std::size_t kLengthDigits = 4;
constexpr std::size_t kIdDigits = 40;
/// The first byte of a packet that carries a piece of the pack, or the server's last words.
constexpr char kPackBand = 1;
constexpr char kErrorBand = 3;

std::string packet(std::string_view line) {
  return fmt::format("{:04x}{}\n", kLengthDigits + line.size() + 1, line);
}

[[noreturn]] void throw_server_error(std::string_view words) {
  // These are the words of git and of JGit for an object that they lack.
  const bool absent = contains(words, "not our ref") || trim(words).ends_with("not valid");
  throw Error("the server says " + code(shorten(trim(words), 200)),
              absent ? Error::Kind::absent : Error::Kind::unavailable);
}

/// Splits a response into its packets.
class PacketReader {
 public:
  explicit PacketReader(Reader response) : response_(std::move(response)) {}

  /// The next packet's payload, valid until the next call; nothing for a flush, which ends a section.
  std::optional<std::string_view> next() {
    const auto length = parse_unsigned(take(kLengthDigits), 16);
    if (!length) throw Error("the response is not in git's protocol", Error::Kind::unavailable);
    if (*length == 0) return std::nullopt;
    const std::string_view payload = take(std::max<std::size_t>(*length, kLengthDigits) - kLengthDigits);
    if (payload.starts_with("ERR ")) throw_server_error(payload.substr(4));
    if (payload.starts_with(kErrorBand)) throw_server_error(payload.substr(1));
    return payload;
  }

 private:
  std::string_view take(std::size_t size) {
    buffer_.resize(size);
    for (std::size_t filled = 0; filled < size;) {
      const std::size_t got = response_(std::span(buffer_).subspan(filled));
      if (got == 0) throw Error("the response breaks off", Error::Kind::unavailable);
      filled += got;
    }
    return buffer_;
  }

  Reader response_;
  std::string buffer_;
};

/// Gathers refs from lines of `ID NAME`. Version 0 gives a tag's commit as a further line, `ID NAME^{}`, and version 2
/// as a further word, `peeled:ID`.
class RefTable {
 public:
  explicit RefTable(const std::vector<std::string>& prefixes) : prefixes_(prefixes) {}

  void add(std::string_view line) {
    const auto words = split_words(line);
    // A server that is shallow itself lists its oldest commits too.
    if (words.size() < 2 || words[0] == "shallow") return;
    std::string_view id = words[0];
    std::string_view name = words[1];
    if (name.ends_with("^{}")) name.remove_suffix(3);
    if (words.size() > 2 && words.back().starts_with("peeled:")) id = words.back().substr(7);
    if (id.size() != kIdDigits || id.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
      throw Error("the repository's ids are not SHA-1", Error::Kind::opaque);
    }
    if (std::ranges::any_of(prefixes_, [&](const std::string& prefix) { return name.starts_with(prefix); })) {
      commits_[std::string(name)] = id;
    }
  }

  std::vector<GitRef> refs() const {
    std::vector<GitRef> refs;
    refs.reserve(commits_.size());
    for (const auto& [name, commit] : commits_) refs.push_back({name, commit});
    return refs;
  }

 private:
  const std::vector<std::string>& prefixes_;
  std::map<std::string, std::string> commits_;
};

GitCapabilities capabilities_among(const std::vector<std::string_view>& words, bool version_2) {
  return {.version_2 = version_2, .shallow = has(words, "shallow"), .filter = has(words, "filter")};
}

std::string pack_request_body(const PackRequest& request) {
  const GitCapabilities& server = request.capabilities;
  const bool filter = server.filter && !request.files;
  std::string body;
  std::string options;
  if (server.version_2) {
    body = packet("command=fetch") + std::string(kDelimiter);
    for (const char* option : {"thin-pack", "ofs-delta", "no-progress"}) body += packet(option);
  } else {
    options = fmt::format(" side-band-64k thin-pack ofs-delta no-progress{}", filter ? " filter" : "");
  }
  // Version 0 takes the options behind the first commit.
  for (const std::string& commit : request.commits) body += packet("want " + commit + std::exchange(options, ""));
  if (server.shallow) {
    for (const std::string& commit : request.held) body += packet("shallow " + commit);
    body += packet(fmt::format("deepen {}", request.depth));
  }
  if (filter) body += packet("filter tree:0");
  if (!server.version_2) body += kFlush;
  for (const std::string& commit : request.held) body += packet("have " + commit);
  body += packet("done");
  if (server.version_2) body += kFlush;
  return body;
}

}  // namespace

GitListing list_git_refs(const GitExchange& exchange, const std::vector<std::string>& prefixes) {
  PacketReader advertisement(exchange(""));
  auto line = advertisement.next();
  if (line && line->starts_with("# service=")) {
    while (line) line = advertisement.next();
    line = advertisement.next();
  }
  const bool version_2 = line && trim(*line) == "version 2";
  GitListing listing;
  RefTable table(prefixes);
  for (; line; line = advertisement.next()) {
    if (version_2) {
      if (line->starts_with("fetch=")) listing.capabilities = capabilities_among(split_words(line->substr(6)), true);
      continue;
    }
    // The first ref carries the capabilities behind a null byte.
    const std::size_t end = line->find('\0');
    if (end != std::string_view::npos) {
      listing.capabilities = capabilities_among(split_words(line->substr(end + 1)), false);
    }
    table.add(line->substr(0, end));
  }
  listing.capabilities.version_2 = version_2;
  if (version_2 && !prefixes.empty()) {
    std::string body = packet("command=ls-refs") + std::string(kDelimiter) + packet("peel");
    for (const std::string& prefix : prefixes) body += packet("ref-prefix " + prefix);
    PacketReader refs(exchange(body + std::string(kFlush)));
    while (const auto ref = refs.next()) table.add(*ref);
  }
  listing.refs = table.refs();
  return listing;
}

void receive_git_pack(const GitExchange& exchange, const PackRequest& request, const Sink& sink) {
  PacketReader response(exchange(pack_request_body(request)));
  // What precedes the pack says where the history is cut off, which the mirror sees by itself.
  for (bool begun = false;;) {
    const auto payload = response.next();
    if (!payload && begun) return;
    if (!payload || !payload->starts_with(kPackBand)) continue;
    begun = true;
    sink(payload->substr(1));
  }
}

}  // namespace abibot
