#include "bot/jobs/record.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "abibot/error.hpp"
#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/payload.hpp"

namespace abibot {
namespace {

constexpr std::string_view kRecordStart = "<!-- abibot:record ";
constexpr std::uint64_t kRecordVersion = 1;

}  // namespace

// In base64, no reason can end the HTML comment.
std::string write_record(const CommentRecord& record) {
  nlohmann::json stored = {{"reviewed", record.reviewed}};
  if (!record.base.empty()) stored["base"] = record.base;
  if (!record.patch.empty()) stored["patch"] = record.patch;
  if (!record.hosts.empty()) stored["hosts"] = record.hosts;
  for (const Waiver& waiver : record.waivers)
    stored["waivers"].push_back({{"id", waiver.id}, {"reason", waiver.reason}});
  return fmt::format("{}{} {} -->\n", kRecordStart, kRecordVersion, to_base64(json_text(stored)));
}

CommentRecord read_record(std::string_view content) {
  if (!content.starts_with(kRecordStart)) return {};
  const auto words = split_words(content.substr(0, content.find('\n')).substr(kRecordStart.size()));
  const std::uint64_t version = words.size() < 2 ? 0 : parse_unsigned(words[0]).value_or(0);
  if (version > kRecordVersion) {
    throw Error(fmt::format("the review comment has a record of version {}, and this abibot reads up to {}", version,
                            kRecordVersion));
  }
  if (version == 0) return {};
  nlohmann::json stored;
  try {
    stored = nlohmann::json::parse(from_base64(words[1]), nullptr, false);
  } catch (const Error&) {
    return {};
  }
  CommentRecord record{.reviewed = text_field(stored, "reviewed"),
                       .base = text_field(stored, "base"),
                       .patch = text_field(stored, "patch")};
  for (const nlohmann::json& waiver : field(stored, "waivers")) {
    record.waivers.push_back({.id = text_field(waiver, "id"), .reason = text_field(waiver, "reason")});
  }
  for (const nlohmann::json& host : field(stored, "hosts")) {
    if (host.is_string()) record.hosts.push_back(host.get<std::string>());
  }
  return record;
}

}  // namespace abibot
