#include "bot/builds/repository.hpp"

#include "bot/sources/cache.hpp"
#include "tests/recipe/steps.hpp"

namespace abibot {
namespace {

TEST(Repository, AChangeMayMatterOnlyIfARecipeHasLookedAtIt) {
  TestRepository project;
  std::filesystem::create_symlink("real.cfg", project.path() / "requirements.txt");
  std::string base = project.commit({{"Dockerfile",
                                      "FROM i:1\nCOPY . /s\nRUN cd /s && . ./versions && pip install a==$V && if [ -f "
                                      "d/more ]; then pip install b; fi\n"},
                                     {"versions", "V=1\n"},
                                     {"real.cfg", "-r d/pins.any\n"},
                                     {"d/pins.any", "c==1\n"},
                                     {"d/notes", "x\n"},
                                     {"main.py", ""}});
  const GitRepository repository(project.path());
  for (const auto& [path, matters] : {std::pair("main.py", false),
                                      {"d/notes", false},
                                      {"d/new.json", false},
                                      {"versions", true},
                                      {"real.cfg", true},
                                      {"d/pins.any", true},
                                      {"d/more", true},
                                      {".python-version", true},
                                      {"new/Dockerfile", true}}) {
    const std::string head = repository.commit_edits(base, {{path, "# changed\n"}});
    EXPECT_EQ(may_change_targets(repository, base, head, acme_config(), nullptr), matters) << path;
  }
}

TEST(Repository, BuildsThatAreKeptFromAnotherCommitFollowWhatTheyRestOn) {
  TestRepository project;
  const std::string base = project.commit(
      {{"Dockerfile", "FROM i:1\nARG V\nRUN pip install a==$V\n"},
       {"version", "1"},
       {"build.sh", "V=$(cat version)\nif [ -f next.py ]; then V=9; fi\ndocker build --build-arg V=$V .\n"}});
  const GitRepository repository(project.path());
  const TemporaryFolder folder;
  const Cache cache(folder.path(), "", 1 << 20);
  for (const FileTree& edits :
       std::vector<FileTree>{{}, {{"main.py", ""}}, {{"version", "2"}}, {}, {{"next.py", ""}}}) {
    const std::string commit = repository.commit_edits(base, edits);
    const auto steps = [&](const Cache* used) {
      return steps_of(read_pins(repository, commit, acme_config(), used).targets.at(0));
    };
    EXPECT_EQ(steps(&cache), steps(nullptr));
    if (edits.contains("version")) EXPECT_EQ(steps(&cache), "a:2");
  }
}

TEST(Repository, ABaseTakesTheLastOnesAnswerOnlyIfNothingThatItRestsOnHasChanged) {
  TestRepository project;
  const std::string first = project.commit(
      {{"Dockerfile", "FROM i:1\nCOPY . /s\nRUN cd /s && if [ -f b.py ]; then pip install b==$(cat v); fi\n"},
       {"v", "1"},
       {"requirements.txt", "torch\n"},
       {"main.py", "print()"},
       {"data.json", "{}"}});
  const GitRepository repository(project.path());
  const TemporaryFolder folder;
  const Cache cache(folder.path(), "", 1 << 20);
  const auto entries = [&] {
    return std::ranges::distance(std::filesystem::recursive_directory_iterator(folder.path()));
  };
  read_base_pins(repository, first, acme_config(), &cache);
  std::string base = first;
  for (const auto& [path, text, is_taken] : {std::tuple("main.py", "", true),
                                             {"data.json", "[]", true},
                                             {"b.py", "", false},
                                             {"v", "2", false},
                                             {"main.py", "pass", true},
                                             {".python-version", "3.10", false},
                                             {".python-version", "3.11", false},
                                             {"requirements.txt", "torch==2\n", false}}) {
    base = repository.commit_edits(base, {{path, text}});
    const auto before = entries();
    EXPECT_EQ(encode(read_base_pins(repository, base, acme_config(), &cache).targets),
              encode(read_pins(repository, base, acme_config()).targets))
        << path;
    EXPECT_EQ(entries() == before, is_taken) << path;
  }
}

TEST(Repository, ATargetIsInterpretedAgainOnItsImage) {
  TestRepository project;
  const std::string commit = project.commit({{"Dockerfile", "FROM i:1\nRUN pip install a==$V\n"}});
  const GitRepository repository(project.path());
  const TemporaryFolder folder;
  const Cache cache(folder.path(), "", 1 << 20);
  const Target target = read_pins(repository, commit, acme_config(), &cache).targets.at(0);
  EXPECT_EQ(steps_of(target), "opaque");
  for (const Cache* used : {&cache, &cache, static_cast<const Cache*>(nullptr)}) {
    for (const std::string version : {"1", "2"}) {
      EXPECT_EQ(steps_of(target_on(repository, commit, acme_config(), used, target, {{{"V", version}}})),
                "a:" + version);
    }
  }
}

TEST(Repository, ASubmoduleThatIsCompiledIsAPin) {
  TestRepository project;
  project.commit(
      {{".gitmodules", "[submodule \"sdk\"]\n\tpath = third/sdk\n\turl = git@git.example:lab/acme-sdk.git\n"},
       {"Dockerfile", "FROM i:1\nCOPY . /s\nRUN make -C /s/third/sdk install\n"}});
  const auto commit_at = [&](char digit) {
    project.git("update-index --add --cacheinfo 160000," + std::string(40, digit) + ",third/sdk");
    project.git("commit -qm Move");
    return project.git("rev-parse HEAD");
  };
  const std::string base = commit_at('1');
  const std::string head = commit_at('2');
  const GitRepository repository(project.path());
  const Pin pin = pin_named(read_pins(repository, head, acme_config()).targets.at(0), "acme");
  EXPECT_EQ(pin.text, std::string(40, '2'));
  EXPECT_EQ(pin.location, (Location{".gitmodules", 3, 0}));
  EXPECT_TRUE(may_change_targets(repository, base, head, acme_config(), nullptr));
}

}  // namespace
}  // namespace abibot
