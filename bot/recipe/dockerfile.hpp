#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bot/recipe/recipe.hpp"
#include "bot/recipe/stage.hpp"

namespace abibot {

/// Interprets the stages of one build of a Dockerfile, each once and only when it is needed.
class DockerfileInterpreter {
 public:
  /// All must outlive it. `outer` has the builds that are being interpreted on top of this one. Throws Error.
  DockerfileInterpreter(BuildSession& session, const Build& build, const Surroundings& surroundings,
                        std::vector<const Build*> outer = {});

  std::size_t stage_count() const { return stages_.size(); }
  /// Each throws Error past a limit.
  const BuildStage& stage(std::size_t index);
  const BuildStage& built_stage();

  /// The pins of a template's conditional installs, which belong to no stage.
  const std::vector<Pin>& conditional_pins() const { return conditional_pins_; }

 private:
  struct StageText {
    /// Null for a template's fragment that starts without FROM.
    const DockerInstruction* from = nullptr;
    /// In lower case.
    std::string name;
    std::vector<const DockerInstruction*> instructions;
    bool open = false;
    std::optional<BuildStage> result;
  };

  // dockerfile.cpp
  std::vector<PlacedText> words_of(const PlacedText& arguments, const BuildStage& stage, bool whole = false) const;
  void apply(const DockerInstruction& instruction, BuildStage& stage);
  void set_argument(const PlacedText& word, BuildStage& stage);
  void set_variables(const DockerInstruction& instruction, BuildStage& stage);

  // instructions.cpp
  void copy(const DockerInstruction& instruction, BuildStage& stage);
  void run(const DockerInstruction& instruction, BuildStage& stage);
  std::optional<std::string> mount(const std::string& specification, BuildStage& stage);

  // bases.cpp
  std::optional<std::size_t> find_stage(const std::string& name, std::size_t before) const;
  /// The stage of that name or number, else the image.
  BuildStage source_stage(const std::string& name);
  BuildStage start_stage(std::size_t index);
  BuildStage start_on_image(const PlacedText& reference);
  BuildStage blank_stage() const;

  BuildSession& session_;
  const Build& build_;
  const Surroundings& surroundings_;
  std::vector<const Build*> outer_;
  const DockerSyntax& syntax_;
  Disk context_;
  /// Holds the arguments that are declared before the first FROM.
  BuildStage globals_;
  std::vector<StageText> stages_;
  std::vector<Pin> conditional_pins_;
  int depth_ = 0;
};

}  // namespace abibot
