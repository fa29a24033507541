#include "bot/jobs/own_text.hpp"

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr std::string_view kMarkerEnd = " -->\n";
constexpr std::string_view kSealStart = "\n\n<!-- abibot:seal ";

std::string seal_line(const Forge& forge, std::int64_t number, std::string_view text) {
  const std::string seal = forge.account().seal(fmt::format("{}#{}\n{}", lower(forge.repository().name), number, text));
  return seal.empty() ? "" : fmt::format("{}{} -->", kSealStart, seal);
}

std::string as_stored(const Forge& forge, std::string_view content) {
  return shorten(trim(forge.account().conceal(std::string(content))), kContentLimit);
}

}  // namespace

std::string own_body(const Forge& forge, std::int64_t number, std::string_view purpose, std::string_view content) {
  const std::string text = fmt::format("{}{}{}{}", kMarkerStart, purpose, kMarkerEnd, as_stored(forge, content));
  return text + seal_line(forge, number, text);
}

std::optional<OwnText> read_own(Forge& forge, std::int64_t number, const Comment& comment) {
  if (!comment.body.starts_with(kMarkerStart)) return std::nullopt;
  // An edit in a browser turns the line ends into CRLF.
  const std::string body(trim(replace_all(comment.body, "\r\n", "\n")));
  const std::size_t last_part = body.rfind("\n\n");
  const bool sealed = last_part != std::string::npos && body.substr(last_part).starts_with(kSealStart);
  const std::string text = sealed ? body.substr(0, last_part) : body;
  const std::size_t marker_end = text.find(kMarkerEnd);
  if (marker_end == std::string::npos) return std::nullopt;

  const std::string login = forge.own_login();
  const bool own = !login.empty()
                       ? lower(comment.author) == lower(login)
                       : comment.author == kActionsLogin || (sealed && body == text + seal_line(forge, number, text));
  if (!own) return std::nullopt;
  return OwnText{.id = comment.id,
                 .author = comment.author,
                 .purpose = text.substr(kMarkerStart.size(), marker_end - kMarkerStart.size()),
                 .content = text.substr(marker_end + kMarkerEnd.size())};
}

bool says_already(const Forge& forge, const OwnText& text, std::string_view content) {
  return text.content == as_stored(forge, content);
}

std::vector<OwnText> own_comments(Forge& forge, std::int64_t number, std::string_view purpose) {
  std::vector<OwnText> found;
  for (const Comment& comment : forge.comments(number)) {
    auto text = read_own(forge, number, comment);
    if (!text || text->purpose != purpose) continue;
    // A copy of a sealed text comes after the original, and from someone else.
    if (found.empty() || text->author == found.front().author) found.push_back(std::move(*text));
  }
  return found;
}

std::int64_t keep_one_comment(Forge& forge, std::int64_t number, std::string_view purpose, std::string_view content,
                              std::vector<OwnText> existing) {
  if (existing.empty()) {
    const Comment created = forge.create_comment(number, own_body(forge, number, purpose, content));
    // An earlier attempt that got no answer may have been stored since the last look.
    existing = own_comments(forge, number, purpose);
    if (existing.size() < 2) return created.id;
  }
  if (!says_already(forge, existing.front(), content)) {
    forge.edit_comment(existing.front().id, own_body(forge, number, purpose, content));
  }
  for (std::size_t index = 1; index < existing.size(); ++index) {
    optional_call([&] { forge.delete_comment(existing[index].id); });
  }
  return existing.front().id;
}

}  // namespace abibot
