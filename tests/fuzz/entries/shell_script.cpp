#include <string_view>

#include "bot/recipe/shell/shell.hpp"

namespace abibot {

void shell_script_fuzz(std::string_view input) {
  const Files files(FileTree{{"a.sh", std::string(input)}, {"b/c.txt", "a==1\n"}});
  Disk disk(files);
  disk.mount("/src", "");
  Shell shell(disk, {});
  shell.state.folder = "/src";
  shell.budget /= 100;
  shell.make_assignments(files.placed("a.sh"));
  shell.run(files.placed("a.sh"));
}

}  // namespace abibot
