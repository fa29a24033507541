#include "analyzers/crate/crate_plan.hpp"

#include <string>
#include <string_view>

namespace abibot {

/// The input stands for every kind of file that a crate's plan is drawn from.
void crate_plan_fuzz(std::string_view input) {
  const std::string text(input);
  const FileTree crate = {{"build.rs", text}, {"src/lib.rs", text}, {"src/ffi.rs", text}, {"include/acme.h", text}};
  plan_crate(crate, {.tree = {{"acme.h", "int acme_open(void);"}}}, {});
}

}  // namespace abibot
