#pragma once

#include <string>

#include "abibot/binding.hpp"
#include "abibot/header_changes.hpp"
#include "analyzers/base/system/parallel.hpp"
#include "analyzers/base/system/slots.hpp"
#include "bot/sources/sdk/crate_outline.hpp"
#include "bot/sources/sdk/crate_source.hpp"
#include "bot/sources/sdk/sdk.hpp"

namespace abibot {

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
  /// The release in `settings` is taken from the SDK.
  const Binding& binding(const Crate& crate, const Sdk& sdk, BindingSettings settings) const;
  const CrateOutline& outline(const Crate& crate) const;
  /// Empty if the SDK comes without binaries.
  const ByName<Export>& exports(const Sdk& sdk) const;

  /// What `find` gives for the package that `key` names, looked for once.
  const std::optional<Sdk>& packaged(const std::string& key, const std::function<std::optional<Sdk>()>& find) const {
    return packaged_.get(key, find);
  }

 private:
  const std::string& reader_key() const;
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
  Memo<CrateOutline> outlines_;
  Memo<ByName<Export>> exports_;
  Memo<std::optional<Sdk>> packaged_;
};

}  // namespace abibot
