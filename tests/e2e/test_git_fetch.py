"""Fetching single commits: what is sent, and that merges come out as git's do in the whole repository."""

import random
import subprocess

import pytest
from support.git_server import Metered
from support.github_state import TOKEN
from support.repository import Repository

SERVERS = [{"version": 2}, {"version": 0}, {"version": 2, "filters": False}, {"version": 0, "filters": False}]
NOISE_SIZE = 100_000


def noise(seed):
    """A file that does not compress, so that its size shows in a pack."""
    return random.Random(seed).randbytes(NOISE_SIZE)


def import_history(repository, commits):
    """Each commit is its parents' numbers, the files that differ from the first parent, and a time. Gives the ids."""
    stream = b""
    for number, (parents, files, time) in enumerate(commits):
        head = f"commit refs/made/{number}\nmark :{number + 1}\ncommitter a <a@example.invalid> {time} +0000\n"
        head += f"data {len(str(number))}\n{number}\n"
        head += "".join(f"{'merge' if i else 'from'} :{parent + 1}\n" for i, parent in enumerate(parents))
        stream += head.encode()
        for path, content in files.items():
            stream += f"M 100644 inline {path}\ndata {len(content)}\n".encode() + content + b"\n"
    marks = repository.path / ".git/marks"
    command = ["git", "-C", repository.path, "fast-import", "--quiet", f"--export-marks={marks}"]
    subprocess.run(command, input=stream, check=True)
    return [line.split()[1] for line in marks.read_text().splitlines()]


@pytest.fixture
def forge(abibot, github_for, tmp_path):
    """Gives the history's ids, the git server, and a function that reviews one commit against another."""

    def start(commits, options):
        repository = Repository(tmp_path / "project")
        ids = import_history(repository, commits)
        github = github_for(repository)
        github.git = Metered(repository.path, **options)

        def review(base, head):
            repository.git("update-ref", "refs/heads/main", base)
            github.state.push(1, head)
            url = f"{github.server.url}/acme/product/pull/1"
            return abibot("review", "--pr", url, "--format=json", env={"ABIBOT_TOKEN": TOKEN})

        return repository, ids, github.git, review

    return start


@pytest.mark.parametrize("options", SERVERS[:2], ids=str)
def test_a_review_fetches_three_commits_files_and_the_next_what_differs(forge, options):
    commits = [([i - 1] if i else [], {"data": noise(i)}, 1000 + i) for i in range(40)]
    commits += [([5], {"README.md": b"One\n"}, 2000), ([40], {"README.md": b"Two\n"}, 2001)]
    _, ids, server, review = forge(commits, options)

    assert review(ids[39], ids[40]).json["base"] == ids[39]
    # The head has the merge base's file.
    assert 2 * NOISE_SIZE < server.sent < 2.5 * NOISE_SIZE
    server.sent = 0
    assert review(ids[39], ids[41]).json["head"] == ids[41]
    assert server.sent < NOISE_SIZE / 4


@pytest.mark.parametrize(("seed", "options"), enumerate(SERVERS), ids=str)
def test_the_merge_base_is_gits_in_a_random_history(forge, seed, options):
    """Every commit rewrites one file, so that the sides conflict and the report names their merge base."""
    chance = random.Random(seed)
    commits, tips = [([], {"file": b"0"}, 1000)], [0, 0, 0]
    for number in range(1, 150):
        lane = chance.randrange(3)
        parents = [tips[lane], *([chance.choice(tips)] if chance.random() < 0.06 else [])]
        commits.append((list(dict.fromkeys(parents)), {"file": b"%d" % number}, 1000 + number))
        tips[lane] = number
    repository, ids, _, review = forge(commits, options)

    for _ in range(4):
        base, head = chance.sample(ids[60:], 2)
        expected = repository.git("merge-base", "--all", base, head).split()
        assert review(base, head).json["base"] in ([base] if head in expected else expected)


@pytest.mark.parametrize("options", SERVERS[::3], ids=str)
def test_criss_cross_merges_are_merged_through_all_their_bases(forge, options):
    """Against either merge base alone, or without their own ancestor, the sides would conflict."""

    def text(first, last):
        return {"file": f"{first}\n1\n2\n3\n4\n{last}\n".encode()}

    commits = [([], text("a", "a"), 1), ([0], text("b", "a"), 2), ([0], text("a", "b"), 3)]
    commits += [([1, 2], text("b", "b"), 4), ([2, 1], text("b", "b"), 5), ([3], text("c", "b"), 6)]
    commits += [([4], text("b", "c"), 7)]
    _, ids, _, review = forge(commits, options)
    report = review(ids[5], ids[6]).json
    assert (report["base"], report.get("remarks", [])) == (ids[5], [])


@pytest.mark.parametrize("options", SERVERS[::3], ids=str)
def test_unrelated_histories_are_refused(forge, options):
    _, ids, _, review = forge([([], {"a": b"a"}, 1), ([], {"b": b"b"}, 2)], options)
    assert "shares no history with its base" in review(*ids).err


@pytest.fixture
def sdk(abibot, http_server, tmp_path):
    """Ten releases, each with a large file of its own. The header changes at v5."""

    def start(options):
        repository = Repository(tmp_path / "sdk")
        header = [b"int f(int);\n"] * 5 + [b"int f(long);\n"] * 5
        commits = [([i - 1] if i else [], {"data": noise(i), "include/a.h": header[i]}, 1000 + i) for i in range(10)]
        ids = import_history(repository, commits)
        for number, commit in enumerate(ids):
            repository.git("tag", *(["--annotate", "--message=Release"] if number % 2 else []), f"v{number}", commit)
        server = Metered(repository.path, **options)
        config = abibot.config(
            {"libraries": {"sdk": {"git": http_server(server).url + "/sdk", "headers": ["include"]}}}
        )
        return ids, server, lambda *refs: abibot("headers", *refs, "--library", "sdk", "--config", config)

    return start


@pytest.mark.parametrize("options", SERVERS, ids=str)
def test_only_the_releases_that_are_compared_are_fetched(sdk, options):
    ids, server, compare = sdk(options)
    assert compare("v1", "v6").status == 1
    assert 2 * NOISE_SIZE < server.sent < 2.5 * NOISE_SIZE
    server.sent = 0
    assert compare(ids[1], ids[6]).status == compare("v1", "v6", "--offline").status == 1
    assert server.sent == 0
    assert "offline" in compare("v1", "v7", "--offline").err

    assert compare(ids[2], ids[3][:8]).status == 0
    assert "has no tag, branch or commit" in compare("v1", "1" * 40).err


def test_a_mirror_that_lost_a_pack_is_made_anew(sdk, abibot):
    _, _, compare = sdk({})
    assert compare("v1", "v1").status == 0
    (first,) = abibot.home.rglob("*.pack")
    assert compare("v2", "v2").status == 0
    # v2's header is v1's, and so lies in the first pack.
    first.unlink()
    assert compare("v2", "v6").status == 1
