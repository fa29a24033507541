#include "bot/solve/lock_entry.hpp"

#include <string>

#include <gmock/gmock.h>

namespace abibot {
namespace {

std::string lock_text(const std::string& acme, const std::string& other = "1") {
  return "version = 4\n\n[[package]]\nname = \"acme\"\n" + acme + "\n[[package]]\nname = \"other\"\nversion = \"" +
         other + "\"\n";
}

TEST(LockEntry, IsRestoredOnlyIfNothingElseDiffers) {
  const std::string old_entry = "version = \"1.0\"\nchecksum = \"aa\"\n";
  const std::string new_entry = "version = \"2.0\"\nchecksum = \"bb\"\n";
  EXPECT_EQ(
      restored_lock_entry("Cargo.lock", lock_text(old_entry), lock_text(new_entry), "acme", "1.0"),
      (Suggestion{{"Cargo.lock", 5, 1}, "version = \"2.0\"\nchecksum = \"bb", "version = \"1.0\"\nchecksum = \"aa"}));
  EXPECT_FALSE(restored_lock_entry("Cargo.lock", lock_text(old_entry), lock_text(new_entry), "acme", "1.1"));
  EXPECT_FALSE(restored_lock_entry("Cargo.lock", lock_text(old_entry), lock_text(new_entry, "2"), "acme", "1.0"));
  EXPECT_FALSE(restored_lock_entry("Cargo.lock", lock_text(old_entry), lock_text(old_entry, "2"), "acme", "1.0"));
  EXPECT_FALSE(restored_lock_entry("Cargo.lock", "", lock_text(new_entry), "acme", "1.0"));
}
}  // namespace
}  // namespace abibot
