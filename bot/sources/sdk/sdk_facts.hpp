#pragma once

#include <string>

#include "abibot/binding.hpp"
#include "abibot/header_changes.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/system/slots.hpp"
#include "bot/sources/sdk/crate_source.hpp"

namespace abibot {

/// A library's headers at one commit, as one platform sees them.
struct Sdk {
  const Library* library = nullptr;
  Checkout checkout;
  std::string platform;

  /// The ref, with a commit id shortened.
  std::string label() const;
};

/// What the analyzers say of SDKs and crates. Equal work is done once, whichever targets and threads ask, and no more
/// Clang children run at a time than there are cores. Every function may throw Error.
class SdkFacts {
 public:
  /// `sources` must outlive this.
  explicit SdkFacts(const Sources& sources);

  const Upstream& upstream() const { return upstream_; }
  const CrateSource& crates() const { return crates_; }

  /// What a program that was built against `built` meets in `run`.
  const HeaderChanges& changes(const Sdk& built, const Sdk& run) const;
  const Binding& binding(const Crate& crate, const Sdk& sdk) const;

 private:
  /// Equal for SDKs whose headers and options are.
  std::string key_of(const Sdk& sdk) const;
  const HeaderModel& model(const Sdk& sdk) const;

  Upstream upstream_;
  CrateSource crates_;
  Slots cores_;
  Memo<std::string> keys_;
  Memo<HeaderModel> models_;
  Memo<HeaderChanges> changes_;
  Memo<Binding> bindings_;
};

}  // namespace abibot
