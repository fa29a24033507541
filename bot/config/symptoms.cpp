#include "bot/config/symptoms.hpp"

#include <algorithm>

#include "bot/config/yaml.hpp"

namespace abibot {
namespace {

constexpr std::string_view kSymptoms =
#include "symptoms.inc"
    ;

std::vector<std::string> texts_in(const DataNode& list) {
  std::vector<std::string> texts;
  for (const DataNode& item : list.items()) texts.push_back(item.scalar());
  return texts;
}

std::vector<Symptoms::Origin> origins_in(const DataNode& list) {
  std::vector<Symptoms::Origin> origins;
  for (const DataNode& item : list.items())
    origins.push_back({texts_in(item["names"]), item["note"].scalar(), item["fix"].scalar()});
  return origins;
}

Symptoms::Message message_in(const DataNode& entry) {
  const auto rules = all_rules();
  const auto rule = std::ranges::find(rules, entry["rule"].scalar(), [](Rule each) { return to_string(each); });
  if (rule == rules.end()) throw LineError(entry["rule"].line, "symptoms.yaml names an unknown rule");
  return {texts_in(entry["texts"]),
          {.rule = *rule,
           .subject = entry["subject"].scalar(),
           .headline = entry["headline"].scalar(),
           .message = entry["message"].scalar(),
           .fix = entry["fix"].scalar()}};
}

Symptoms read_symptoms() {
  const DataNode root = parse_yaml(kSymptoms);
  Symptoms known{.load_words = texts_in(root["load_words"]),
                 .symbols = origins_in(root["symbols"]),
                 .libraries = origins_in(root["libraries"])};
  for (const DataNode& entry : root["messages"].items()) known.messages.push_back(message_in(entry));
  for (const DataNode& entry : root["driver_functions"].entries())
    known.driver_releases.push_back({entry.key, texts_in(entry)});
  return known;
}

}  // namespace

const Symptoms& symptoms() {
  static const Symptoms kKnown = read_symptoms();
  return kKnown;
}

}  // namespace abibot
