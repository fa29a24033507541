#include "bot/builds/survey.hpp"

namespace abibot {

/// The same bytes go to each reader, so that any file is a seed.
void pin_file_fuzz(std::string_view input) {
  static const Config kConfig = load_config(std::nullopt, {});
  FileTree tree = {{"lock/pyproject.toml", "[project]\nname = 'app'\n"}};
  for (const auto* name :
       {"Cargo.toml", "Cargo.lock", "context.yaml", "project/pyproject.toml", "lock/uv.lock", "lock/uv.toml",
        "app/requirements.txt", "a/setup.py", "a/setup.cfg", "b/Pipfile", "b/Pipfile.lock", "c/poetry.lock",
        "c/pdm.lock", "c/pylock.toml", "pixi.toml", "environment.yml"}) {
    tree[name] = input;
  }
  survey_commit(Files(tree), kConfig);
  read_pip_conf(placed_at(input, {"pip.conf", 1, 1}));
}

}  // namespace abibot
