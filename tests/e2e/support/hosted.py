"""A repository on the real Gitea, with the service behind its webhook."""

from dataclasses import dataclass
from typing import Any

from support.gitea import GiteaRepository, User
from support.serve import Service
from support.waiting import wait_for


@dataclass
class Hosted:
    repository: GiteaRepository
    service: Service

    def statuses(self, commit: str) -> list[dict[str, Any]]:
        """Oldest first."""
        return sorted(self.repository.api("GET", f"/statuses/{commit}?limit=50"), key=lambda status: status["id"])

    def status(self, commit: str) -> str:
        """Waits for the review of the commit, and returns its status."""
        wait_for(lambda: self.statuses(commit), "a status")
        self.service.wait_until_idle()
        return str(self.statuses(commit)[-1]["status"])

    def say(self, number: int, user: User, text: str) -> tuple[str, str]:
        """Returns the last reaction and the reply."""
        comment = self.repository.seen_by(user).comment(number, text)

        def last_reaction() -> list[str]:
            reactions = self.repository.api("GET", f"/issues/comments/{comment['id']}/reactions") or []
            return [reaction["content"] for reaction in reactions if reaction["content"] != "eyes"]

        (reaction,) = wait_for(last_reaction, "a reaction")
        replies = [item["body"] for item in self.repository.comments(number) if item["id"] > comment["id"]]
        return reaction, "".join(replies)

    def line_comments(self, number: int) -> list[dict[str, Any]]:
        reviews = self.repository.api("GET", f"/pulls/{number}/reviews")
        lists = (self.repository.api("GET", f"/pulls/{number}/reviews/{review['id']}/comments") for review in reviews)
        return [comment for comments in lists for comment in comments]

    def merge(self, number: int) -> None:
        def merged() -> bool:
            # Gitea answers 405 while it is still checking for conflicts.
            try:
                self.repository.api("POST", f"/pulls/{number}/merge", {"Do": "merge"})
            except AssertionError as refusal:
                assert ": 405 " in str(refusal)
                return False
            return True

        wait_for(merged, "Gitea to merge")
