#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/platform.hpp"
#include "analyzers/wheel/rules.hpp"

namespace abibot {
namespace {

struct WheelTag {
  std::string_view python;
  std::string_view abi;
  std::string_view platform;
};

/// The newest libstdc++ that the distributions with glibc `2.minor` all have: `GLIBCXX_3.4.x` and `CXXABI_1.3.x`.
struct CxxPolicy {
  int minor;
  int glibcxx;
  int cxxabi;
};

constexpr std::array<CxxPolicy, 9> kCxxPolicies = {{{5, 8, 1},
                                                    {12, 13, 3},
                                                    {17, 19, 7},
                                                    {24, 22, 10},
                                                    {28, 25, 11},
                                                    {31, 28, 12},
                                                    {34, 29, 13},
                                                    {38, 30, 13},
                                                    {39, 33, 15}}};

/// The minor version of the glibc that a platform tag promises to run on; 0 if it is no manylinux tag.
int promised_glibc(std::string_view platform) {
  if (platform.starts_with("manylinux1_")) return 5;
  if (platform.starts_with("manylinux2010_")) return 12;
  if (platform.starts_with("manylinux2014_")) return 17;
  return platform.starts_with("manylinux_2_")
             ? static_cast<int>(parse_unsigned(split(platform, '_')[2]).value_or(0) % 1000)
             : 0;
}

/// `cp310` for `a.cpython-310-x86_64-linux-gnu.so`; empty for a file that does not name an interpreter.
std::string module_abi(std::string_view path) {
  const auto name = base_name(path);
  const auto at = name.find(".cpython-");
  if (at == std::string_view::npos) return {};
  const auto rest = name.substr(at + 9);
  return "cp" + std::string(rest.substr(0, rest.find_first_of("-.")));
}

class TagCheck {
 public:
  TagCheck(FileSpace& space, const Package& wheel, Report& report) : wheel_(wheel), report_(report) {
    for (const auto& tag : wheel.tags) {
      if (const auto parts = split(tag, '-'); parts.size() == 3) tags_.push_back({parts[0], parts[1], parts[2]});
    }
    for (const Binary* binary : space.binaries(wheel)) {
      if (binary->facts() != nullptr && binary->facts()->machine != "gpu") binaries_.push_back(binary);
    }
  }

  void run() {
    if (tags_.empty() || binaries_.empty()) return;
    check_machine();
    check_manylinux();
    check_python();
    check_label();
  }

 private:
  void add(std::string_view entity, const Binary& binary, std::string_view promise, const std::string& truth) {
    report_.findings.push_back({.rule = Rule::tag_mismatch,
                                .severity = Severity::warning,
                                .subject = wheel_.name,
                                .headline = fmt::format("{} is not what its name says", code(wheel_.label())),
                                .message = fmt::format("The name of {} says {}, but {} {}.", wheel_.label(),
                                                       code(promise), code(binary.object()), truth),
                                .fix = "Go by the binaries and not by the name, or use a build that keeps its promise.",
                                .entity = std::string(entity),
                                .object = binary.object()});
  }

  void check_machine() {
    const auto platform = tags_.front().platform;
    const auto promised = [&](const Binary* binary) {
      return std::ranges::any_of(tags_,
                                 [&](const WheelTag& tag) { return tag.platform.ends_with(binary->facts()->machine); });
    };
    if (std::ranges::none_of(binaries_, promised)) {
      add("platform", *binaries_.front(), platform,
          "is built for Linux on " + binaries_.front()->facts()->machine + ", and loads nowhere else");
      return;
    }
    const auto glibc =
        std::ranges::find_if(binaries_, [](const Binary* binary) { return has(binary->facts()->needed, "libc.so.6"); });
    if (glibc != binaries_.end() &&
        std::ranges::all_of(tags_, [](const WheelTag& tag) { return tag.platform.starts_with("musllinux"); })) {
      add("platform", **glibc, platform, "links glibc");
    }
  }

  void check_manylinux() {
    const auto oldest = std::ranges::min(
        tags_, {}, [](const WheelTag& tag) { return static_cast<unsigned>(promised_glibc(tag.platform) - 1); });
    const int minor = promised_glibc(oldest.platform);
    if (minor == 0) return;
    check_series(oldest.platform, "libc", "GLIBC", {2, minor, 99});
    const auto* policy = std::ranges::lower_bound(kCxxPolicies, minor, {}, &CxxPolicy::minor);
    const bool bundled =
        std::ranges::any_of(binaries_, [](const Binary* binary) { return binary->soname() == "libstdc++.so.6"; });
    if (policy == kCxxPolicies.end() || bundled) return;
    if (!check_series(oldest.platform, "libstdc++", "GLIBCXX", {3, 4, policy->glibcxx})) {
      check_series(oldest.platform, "libstdc++", "CXXABI", {1, 3, policy->cxxabi});
    }
  }

  /// Reports the newest node of a series that is past `allowed`, and says whether there is one.
  bool check_series(std::string_view platform, std::string_view entity, std::string_view series,
                    std::vector<int> allowed) {
    const Binary* worst = nullptr;
    std::string_view newest;
    for (const Binary* binary : binaries_) {
      for (const auto& node : binary->facts()->versions) {
        if (node.weak || node_series(node.name) != series || !is_system_library(node.library) ||
            node_numbers(node.name) <= allowed)
          continue;
        allowed = node_numbers(node.name);
        worst = binary;
        newest = node.name;
      }
    }
    if (worst == nullptr) return false;
    add(entity, *worst, platform,
        fmt::format("needs {}, so it installs on systems where it fails to load", code(newest)));
    report_.findings.back().version = newest;
    return true;
  }

  void check_python() {
    std::map<std::string_view, std::vector<const Binary*>> modules;
    for (const Binary* binary : binaries_) {
      const std::string_view path = binary->member;
      if (is_extension_module(*binary) || !module_abi(path).empty())
        modules[path.substr(0, path.find('.', folder_of(path).size()))].push_back(binary);
    }
    for (const auto& [name, builds] : modules) {
      for (const auto& tag : tags_) {
        const auto serves = [&](const Binary* build) {
          const auto abi = module_abi(build->member);
          return abi.empty() || abi == tag.abi || (tag.abi == "none" && (abi == tag.python || builds.size() > 1));
        };
        if (std::ranges::any_of(builds, serves)) continue;
        add("python", *builds.front(), fmt::format("{}-{}", tag.python, tag.abi),
            fmt::format("is built for {} alone, and no other Python finds it",
                        code(module_abi(builds.front()->member))));
        return;
      }
    }
  }

  /// The local label of the version, such as `+cu130` or `+cxx11abiFALSE`.
  void check_label() {
    const auto label = lower(wheel_.version.substr(std::min(wheel_.version.find('+'), wheel_.version.size())));
    if (contains(label, "cxx11abifalse")) {
      const auto user = std::ranges::find_if(binaries_, [](const Binary* binary) {
        const ElfFacts& facts = *binary->facts();
        return std::ranges::any_of(facts.imports,
                                   [&](const ElfSymbol& symbol) { return contains(facts.name(symbol), "St7__cxx11"); });
      });
      if (user != binaries_.end()) add("string ABI", **user, "cxx11abiFALSE", "imports names of the C++11 string ABI");
    }
    if (!label.starts_with("+cu")) return;
    const auto digits = label.substr(3, label.find_first_not_of("0123456789", 3) - 3);
    const int major = digits.size() < 2 ? 0 : cuda_major_in(digits.substr(0, digits.front() == '1' ? 2 : 1));
    const Binary* other = nullptr;
    for (const Binary* binary : binaries_) {
      const int own = cuda_major_of(cuda_witness(*binary->facts()));
      if (major == 0 || own == major) return;
      if (own != 0) other = binary;
    }
    if (other == nullptr) return;
    const auto witness = cuda_witness(*other->facts());
    add("CUDA", *other, "+cu" + digits, fmt::format("links {} of CUDA {}", code(witness), cuda_major_of(witness)));
  }

  const Package& wheel_;
  Report& report_;
  std::vector<WheelTag> tags_;
  std::vector<const Binary*> binaries_;
};

}  // namespace

void report_tag_mismatches(FileSpace& space, const Package& consumer, Report& report) {
  TagCheck(space, consumer, report).run();
}

}  // namespace abibot
