#include "bot/builds/variant_names.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "analyzers/base/text/text.hpp"
#include "bot/recipe/recipe.hpp"

namespace abibot {
namespace {

constexpr std::size_t kLongestVariantWord = 40;

/// What one property contributes to a target's name; it may be empty.
using NameFacet = std::function<std::string(const Target&)>;
using NameClass = std::vector<std::size_t>;

/// A value that speaks for itself, such as `gfx942`, stands alone. A number needs its argument's name, and a flag only
/// that.
std::string argument_word(const Target& target, const std::string& name) {
  const auto found = target.build.args.find(name);
  if (found == target.build.args.end()) return "";
  const std::string value = found->second.unknown ? "any" : lower(base_name(found->second.value));
  const std::string label = replace_all(lower(name), "_version", "");
  std::string word = value;
  if (value == "1" || value == "true" || value == "on") {
    word = label;
  } else if (value == "0" || value == "false" || value == "off") {
    word = "no_" + label;
  } else if (value.find_first_not_of("v0123456789.") == std::string::npos || value == "any") {
    word = label + "=" + value;
  }
  word.resize(std::min(word.size(), kLongestVariantWord));
  std::ranges::replace_if(
      word, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9') && !contains("._=+", {&c, 1}); }, '-');
  return word;
}

bool holds_value(const Target& target, const std::string& value) {
  return (target.image && contains(image_reference(*target.image), value)) || contains(target.built_on, value) ||
         std::ranges::any_of(target.pins, [&](const Pin& pin) { return contains(pin.text, value); });
}

class VariantNamer {
 public:
  explicit VariantNamer(const std::vector<Target>& targets) : targets_(targets), words_(targets.size()) {}

  std::vector<std::string> names() {
    NameClass all(targets_.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = i;
    set_apart(all);
    const bool mixed =
        std::ranges::any_of(targets_, [&](const Target& target) { return target.platform != targets_[0].platform; });
    std::vector<std::string> names;
    std::map<std::string, int> uses;
    for (const std::size_t i : all) {
      if (mixed && (targets_[i].platform != "x86_64" || words_[i].empty())) words_[i].push_back(targets_[i].platform);
      const std::string name = words_[i].empty() ? "default" : join(words_[i], "-");
      const int use = ++uses[name];
      names.push_back(use == 1 ? name : name + "~" + std::to_string(use));
    }
    return names;
  }

 private:
  std::map<std::string, NameClass> divided(const NameClass& members, const NameFacet& facet) const {
    std::map<std::string, NameClass> classes;
    for (const std::size_t i : members) classes[facet(targets_[i])].push_back(i);
    return classes;
  }

  /// Whether a value of the argument shows in the image or the pins of some of the targets, and not of all.
  bool shapes_recipes(const NameClass& members, const std::string& name) const {
    return std::ranges::any_of(members, [&](std::size_t i) {
      const auto found = targets_[i].build.args.find(name);
      if (found == targets_[i].build.args.end() || found->second.value.size() < 2) return false;
      const auto holds = [&](std::size_t j) { return holds_value(targets_[j], found->second.value); };
      return holds(i) && !std::ranges::all_of(members, holds);
    });
  }

  /// The facet that divides the class, from the most telling to the least; nothing if none does.
  NameFacet best_facet(const NameClass& members) const {
    const std::vector<NameFacet> plain = {
        [](const Target& target) { return target.build.stage; },
        [](const Target& target) { return target.cuda.empty() ? "" : "cuda" + target.cuda_major(); },
        [](const Target& target) { return target.cuda.empty() ? "" : "cuda" + target.cuda; },
        [](const Target& target) { return python_of(target).empty() ? "" : "py" + python_of(target); }};
    std::set<std::string> arguments;
    for (const std::size_t i : members) {
      for (const auto& [name, value] : targets_[i].build.args) arguments.insert(name);
    }
    for (const NameFacet& facet : plain) {
      // A Python that only one image's tag gives away is not what its builds differ in.
      const auto classes = divided(members, facet);
      if (classes.size() > 1 && (&facet != &plain.back() || !classes.contains(""))) return facet;
    }
    NameFacet best;
    std::tuple<bool, std::size_t, int> best_rank;
    for (const std::string& name : arguments) {
      const NameFacet facet = [name](const Target& target) { return argument_word(target, name); };
      const auto classes = divided(members, facet);
      const std::tuple rank(shapes_recipes(members, name), classes.size(),
                            -static_cast<int>(classes.rbegin()->first.size()));
      if (classes.size() < 2 || (best && rank <= best_rank)) continue;
      best = facet;
      best_rank = rank;
    }
    return best;
  }

  void set_apart(const NameClass& members) {
    // The platform comes last in every name, so a class with one target for each is done.
    if (divided(members, &Target::platform).size() == members.size()) return;
    const NameFacet facet = best_facet(members);
    if (!facet) return;
    for (const auto& [word, inner] : divided(members, facet)) {
      for (const std::size_t i : inner) {
        // `cuda13.2` takes the place of `cuda13`.
        if (!words_[i].empty() && word.starts_with(words_[i].back() + ".")) words_[i].pop_back();
        if (!word.empty()) words_[i].push_back(word);
      }
      set_apart(inner);
    }
  }

  const std::vector<Target>& targets_;
  std::vector<std::vector<std::string>> words_;
};

}  // namespace

std::vector<std::string> variant_names(const std::vector<Target>& targets) {
  return VariantNamer(targets).names();
}

}  // namespace abibot
