"""What the GitHub stand-in holds. A call is the method that is named after its operationId."""

import base64
import itertools
import re
import subprocess
import time
from dataclasses import dataclass
from typing import Any

from support.repository import Repository

NAME = "acme/product"
APP_ID = "4711"
APP_LOGIN = "abibot[bot]"
INSTALLATION = 99
TOKEN = "ghp_token_of_a_user"
WORKFLOW_TOKEN = "ghs_token_of_a_workflow"
READ_ONLY_TOKEN = "ghs_token_for_a_fork"

Json = dict[str, Any]
Answer = tuple[int, Any]


@dataclass
class Identity:
    login: str
    read_only: bool = False
    expires: float = float("inf")

    @property
    def is_app(self) -> bool:
        return self.login.endswith("[bot]")


@dataclass
class Call:
    identity: Identity
    arguments: dict[str, str]
    query: dict[str, str]
    body: Any


@dataclass
class Refusal(Exception):
    status: int
    message: str


def timestamp(offset: float = 0) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + offset))


def user(login: str) -> Json:
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def sized(text: str, limit: int = 65536) -> str:
    if len(text) > limit:
        raise Refusal(422, f"Validation Failed: too long (maximum is {limit} characters)")
    return text


def entry(items: list[Json], key: str, value: str) -> Json:
    for item in items:
        if item[key] == int(value):
            return item
    raise Refusal(404, "Not Found")


class State:
    def __init__(self, repository: Repository, url: str) -> None:
        self.repository, self.url = repository, url
        self.ids = itertools.count(1000)
        self.tokens = {
            TOKEN: Identity("robot"),
            WORKFLOW_TOKEN: Identity("github-actions[bot]"),
            READ_ONLY_TOKEN: Identity("github-actions[bot]", read_only=True),
        }
        self.token_lifetime = 3600
        self.token_requests: list[Json] = []
        self.permissions = {"checks": "write", "contents": "read", "issues": "write", "pull_requests": "write"}
        self.writers = {"maintainer"}
        self.pulls: dict[int, str] = {}
        # The branches of pull requests that are not from a fork.
        self.branches: dict[int, str] = {}
        self.protected: set[str] = set()
        self.resolved: set[int] = set()
        self.comments: list[Json] = []
        self.line_comments: list[Json] = []
        self.reactions: list[tuple[int, str]] = []
        self.check_runs: list[Json] = []
        self.annotations: dict[int, list[Json]] = {}
        self.statuses: list[Json] = []
        self.issues: list[Json] = []
        self.deliveries: list[Json] = []
        self.redelivered: list[int] = []

    def push(self, number: int, commit: str) -> None:
        """Opens the pull request or moves its head. Unless it is in `branches`, it is from a fork."""
        self.repository.git("update-ref", f"refs/pull/{number}/head", commit)
        if number in self.branches:
            self.repository.git("update-ref", f"refs/heads/{self.branches[number]}", commit)
        self.pulls[number] = commit

    def pull(self, number: int) -> Json:
        if number not in self.pulls:
            raise Refusal(404, "Not Found")
        base = {"ref": "main", "sha": self.repository.git("rev-parse", "main")}
        head = {"ref": "from-a-fork", "sha": self.pulls[number], "repo": {"full_name": "author/product"}}
        if number in self.branches:
            head |= {"ref": self.branches[number], "repo": {"full_name": NAME}}
        return {"number": number, "state": "open", "user": user("author"), "head": head, "base": base}

    def about(self) -> Json:
        return {"full_name": NAME, "clone_url": f"{self.url}/{NAME}.git", "default_branch": "main"}

    def add_comment(self, number: int, login: str, text: str) -> Json:
        about = {"id": next(self.ids), "issue_url": str(number), "created_at": timestamp()}
        self.comments.append(about | {"user": user(login), "body": sized(text)})
        return self.comments[-1]

    def issue_token(self) -> str:
        token = f"ghs_{next(self.ids)}_" + "x" * 300
        self.tokens[token] = Identity(APP_LOGIN, expires=time.time() + self.token_lifetime)
        return token

    def written_by(self, login: str) -> list[str]:
        return [comment["body"] for comment in self.comments if comment["user"]["login"] == login]

    def apps_get_authenticated(self, call: Call) -> Answer:
        return 200, {
            "slug": "abibot",
            "permissions": self.permissions,
            "events": ["issue_comment", "pull_request", "push"],
        }

    def apps_get_repo_installation(self, call: Call) -> Answer:
        return 200, {"id": INSTALLATION}

    def apps_list_installations(self, call: Call) -> Answer:
        suspended = {"id": 1, "account": user("gone"), "suspended_at": timestamp()}
        return 200, [suspended, {"id": INSTALLATION, "account": user("acme"), "suspended_at": None}]

    def apps_create_installation_access_token(self, call: Call) -> Answer:
        if int(call.arguments["installation_id"]) != INSTALLATION:
            raise Refusal(404, "Not Found")
        self.token_requests.append(call.body)
        return 201, {"token": self.issue_token(), "expires_at": timestamp(self.token_lifetime)}

    def apps_list_repos_accessible_to_installation(self, call: Call) -> Answer:
        return 200, {"total_count": 2, "repositories": [{"full_name": "acme/old", "archived": True}, self.about()]}

    def apps_list_webhook_deliveries(self, call: Call) -> Answer:
        return 200, self.deliveries[::-1]

    def apps_redeliver_webhook_delivery(self, call: Call) -> Answer:
        self.redelivered.append(entry(self.deliveries, "id", call.arguments["delivery_id"])["id"])
        return 202, {}

    def users_get_authenticated(self, call: Call) -> Answer:
        if call.identity.is_app:
            raise Refusal(403, "Resource not accessible by integration")
        return 200, user(call.identity.login)

    def repos_get(self, call: Call) -> Answer:
        return 200, self.about() | {"permissions": {"push": not call.identity.is_app}}

    def repos_get_content(self, call: Call) -> Answer:
        path = call.arguments["path"]
        if not self.repository.git("ls-tree", "main", path):
            raise Refusal(404, "Not Found")
        content = base64.encodebytes(self.repository.git("show", f"main:{path}").encode()).decode()
        return 200, {"type": "file", "encoding": "base64", "content": content}

    def repos_get_collaborator_permission_level(self, call: Call) -> Answer:
        return 200, {"permission": "write" if call.arguments["username"] in self.writers else "read"}

    def repos_create_commit_status(self, call: Call) -> Answer:
        sized(call.body["description"], 140)
        self.statuses.append(call.body | {"sha": call.arguments["sha"]})
        return 201, call.body

    def pulls_get(self, call: Call) -> Answer:
        return 200, self.pull(int(call.arguments["pull_number"]))

    def pulls_list_review_comments(self, call: Call) -> Answer:
        return 200, self.line_comments

    def pulls_list(self, call: Call) -> Answer:
        return 200, [self.pull(number) for number in self.pulls if call.query["base"] == "main"]

    def pulls_create_review(self, call: Call) -> Answer:
        sized(call.body["body"])
        for comment in call.body["comments"]:
            diff = self.repository.git("diff", f"main...{call.body['commit_id']}", "--", comment["path"])
            hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", diff, re.MULTILINE)
            if not any(0 <= comment["line"] - int(start) < int(count or 1) for start, count in hunks):
                raise Refusal(422, "Validation Failed: line must be part of the diff")
            sized(comment["body"])
        author = user(call.identity.login)
        self.line_comments += [comment | {"id": next(self.ids), "user": author} for comment in call.body["comments"]]
        return 200, {"id": next(self.ids)}

    def pulls_update_review_comment(self, call: Call) -> Answer:
        comment = entry(self.line_comments, "id", call.arguments["comment_id"])
        comment["body"] = sized(call.body["body"])
        return 200, comment

    def graphql(self, query: str, variables: Json) -> Json:
        """The two operations on review threads. Each line comment is a thread, and each page has one."""
        if "resolveReviewThread" in query:
            self.resolved.add(int(variables["thread"].removeprefix("thread-")))
            return {"resolveReviewThread": {"thread": {"id": variables["thread"]}}}
        at = int(variables.get("after", 0))
        number = self.line_comments[at]["id"]
        first = {"nodes": [{"fullDatabaseId": str(number)}]}
        thread = {"id": f"thread-{number}", "isResolved": number in self.resolved, "comments": first}
        page = {"hasNextPage": at + 1 < len(self.line_comments), "endCursor": str(at + 1)}
        return {"repository": {"pullRequest": {"reviewThreads": {"nodes": [thread], "pageInfo": page}}}}

    def repos_get_branch(self, call: Call) -> Answer:
        name = call.arguments["branch"]
        return 200, {"commit": {"sha": self.repository.git("rev-parse", name)}, "protected": name in self.protected}

    def _write_object(self, call: Call, *arguments: str, text: bytes = b"") -> str:
        if call.identity.is_app and self.permissions["contents"] != "write":
            raise Refusal(403, "Resource not accessible by integration")
        index = {"GIT_INDEX_FILE": str(self.repository.path / ".git/api-index")}
        command = ["git", "-C", str(self.repository.path), *arguments]
        return subprocess.check_output(command, input=text, env=index).decode().strip()

    def git_get_commit(self, call: Call) -> Answer:
        return 200, {"message": self.repository.git("log", "-1", "--format=%B", call.arguments["commit_sha"])}

    def git_create_blob(self, call: Call) -> Answer:
        content = base64.b64decode(call.body["content"])
        return 201, {"sha": self._write_object(call, "hash-object", "-w", "--stdin", text=content)}

    def git_create_tree(self, call: Call) -> Answer:
        self._write_object(call, "read-tree", call.body["base_tree"])
        for item in call.body["tree"]:
            self._write_object(call, "update-index", "--add", "--cacheinfo", item["mode"], item["sha"], item["path"])
        return 201, {"sha": self._write_object(call, "write-tree")}

    def git_create_commit(self, call: Call) -> Answer:
        (parent,) = call.body["parents"]
        return 201, {
            "sha": self.repository.git("commit-tree", "-p", parent, "-m", call.body["message"], call.body["tree"])
        }

    def git_update_ref(self, call: Call) -> Answer:
        (number,) = (number for number, name in self.branches.items() if call.arguments["ref"] == f"heads/{name}")
        ancestor = self.repository.git("merge-base", self.pulls[number], call.body["sha"])
        if ancestor != self.pulls[number] and not call.body["force"]:
            raise Refusal(422, "Update is not a fast forward")
        self.push(number, call.body["sha"])
        return 200, {"ref": "refs/" + call.arguments["ref"]}

    def issues_list_comments(self, call: Call) -> Answer:
        return 200, [comment for comment in self.comments if comment["issue_url"] == call.arguments["issue_number"]]

    def issues_create_comment(self, call: Call) -> Answer:
        return 201, self.add_comment(int(call.arguments["issue_number"]), call.identity.login, call.body["body"])

    # Write access is enough to edit or delete anyone's comment.
    def issues_update_comment(self, call: Call) -> Answer:
        comment = entry(self.comments, "id", call.arguments["comment_id"])
        comment["body"] = sized(call.body["body"])
        return 200, comment

    def issues_delete_comment(self, call: Call) -> Answer:
        self.comments.remove(entry(self.comments, "id", call.arguments["comment_id"]))
        return 204, None

    def reactions_create_for_issue_comment(self, call: Call) -> Answer:
        self.reactions.append((entry(self.comments, "id", call.arguments["comment_id"])["id"], call.body["content"]))
        return 201, call.body

    def issues_list_for_repo(self, call: Call) -> Answer:
        chosen = [issue for issue in self.issues if call.query.get("state", "open") in ("all", issue["state"])]
        chosen = [issue for issue in chosen if call.query.get("creator") in (None, issue["user"]["login"])]
        return 200, chosen if call.query.get("direction") == "asc" else chosen[::-1]

    def issues_create(self, call: Call) -> Answer:
        sized(call.body["body"])
        self.issues.append(call.body | {"number": next(self.ids), "state": "open", "user": user(call.identity.login)})
        return 201, self.issues[-1]

    def issues_update(self, call: Call) -> Answer:
        sized(call.body["body"])
        issue = entry(self.issues, "number", call.arguments["issue_number"])
        issue.update(call.body)
        return 200, issue

    def checks_list_for_ref(self, call: Call) -> Answer:
        runs = [run for run in self.check_runs if run["head_sha"] == call.arguments["ref"]][-1:]
        return 200, {"total_count": len(runs), "check_runs": runs}

    def checks_create(self, call: Call) -> Answer:
        if not call.identity.is_app:
            raise Refusal(403, "You must authenticate via a GitHub App.")
        self.check_runs.append({"id": next(self.ids)})
        return 201, self._update_run(self.check_runs[-1], call.body)

    def checks_update(self, call: Call) -> Answer:
        return 200, self._update_run(entry(self.check_runs, "id", call.arguments["check_run_id"]), call.body)

    def _update_run(self, run: Json, fields: Json) -> Json:
        if (fields.get("status") == "completed") != ("conclusion" in fields):
            raise Refusal(422, "Validation Failed: a conclusion goes with the status completed")
        annotations = fields["output"].pop("annotations", [])
        for annotation in annotations:
            sized(annotation["title"], 255)
        self.annotations.setdefault(run["id"], []).extend(annotations)
        run.update(fields)
        return run
