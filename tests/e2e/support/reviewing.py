"""The service at work on the example, against a stand-in for GitHub whose answers a test can hold back."""

import base64
import itertools
import json
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from support.bot import Bot, local_sources
from support.example import BREAKING
from support.github_state import TOKEN
from support.serve import Service
from support.server import Handler, Response, Server
from support.waiting import TIMEOUT


def reviewed_commit(comment: str) -> str:
    """The commit that a comment's record names; empty while there is no full review."""
    record = re.search(r"<!-- abibot:record 1 (\S+) -->", comment)
    return str(json.loads(base64.b64decode(record[1]))["reviewed"]) if record else ""


class Hold:
    """A fault that keeps one request waiting, before or after it takes effect."""

    def __init__(self, stored: bool) -> None:
        self._stored = stored
        self._reached, self._released = threading.Event(), threading.Event()

    def __call__(self, do: Callable[[], Response]) -> Response:
        early = do() if self._stored else None
        self._reached.set()
        self._released.wait(TIMEOUT)
        return early or do()

    def wait(self) -> None:
        assert self._reached.wait(TIMEOUT), "the request did not come"

    def release(self) -> None:
        self._released.set()


class Reviewing:
    def __init__(self, bot: Bot, serve: Callable[..., Service], registry: str) -> None:
        self.bot, self.github, self._serve, self._registry = bot, bot.github, serve, registry
        self.holds: list[Hold] = []
        self._pushes = itertools.count()

    def serve(self, *arguments: Any, **settings: Any) -> Service:
        options = self.bot.options(**local_sources(self.bot.example, self._registry) | settings)
        return self._serve("--api-url", self.github.api_url, *options, *arguments, token=TOKEN)

    def push(self, number: int, files: dict[str, str] = BREAKING) -> dict[str, Any]:
        """Makes a new commit, and returns its event."""
        self.bot.push(files | {"push.txt": str(next(self._pushes))}, number)
        return self.github.event("synchronize", number)

    def hold(self, operation: str, stored: bool = False) -> Hold:
        self.holds.append(Hold(stored))
        self.github.plant(operation, self.holds[-1])
        return self.holds[-1]

    def comments(self, number: int) -> list[str]:
        return [comment["body"] for comment in self.github.state.comments if comment["issue_url"] == str(number)]

    def assert_reviewed(self, number: int) -> None:
        """The pull request has exactly one comment, and that is for its newest commit."""
        assert list(map(reviewed_commit, self.comments(number))) == [self.github.state.pulls[number]], number


@pytest.fixture
def reviewing(bot: Bot, serve: Callable[..., Service], http_server: Callable[[Handler], Server]) -> Iterator[Reviewing]:
    made = Reviewing(bot, serve, http_server(lambda _: Response(404)).url)
    yield made
    for hold in made.holds:
        hold.release()
