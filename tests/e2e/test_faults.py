"""The fault run: deliveries come late and twice, while workers are killed and the forge fails at random.

ABIBOT_FAULT_RUN=DELIVERIES,PULL_REQUESTS,SEED sets its size, and `pytest -s` shows what happened. The seed fixes each
sequence of choices, but not how the threads interleave.
"""

import http.client
import os
import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.example import BREAKING, MENDING
from support.github import answer, refuse, store_and_hang_up
from support.reviewing import reviewed_commit
from support.waiting import wait_for

DELIVERIES, PULLS, SEED = map(int, os.environ.get("ABIBOT_FAULT_RUN", "30,4,1").split(","))
DELIVERIES_PER_KILL = 15


def store_and_time_out(do):
    do()
    return answer(504, {"message": "Gateway Timeout"})


def answer_slowly(do):
    time.sleep(0.5)
    return do()


FAULTS = {
    "502": refuse(502, "Bad Gateway"),
    "rate limit": refuse(429, "Slow down", Retry_After="1"),
    "hang-up": lambda do: None,
    "stored, then hang-up": store_and_hang_up,
    "stored, then 504": store_and_time_out,
    "slow": answer_slowly,
}


class FaultRun:
    def __init__(self, reviewing, services):
        self.reviewing, self.services = reviewing, services
        self.counts = Counter()
        self.failing = True
        self.sent = 0
        # By pull request: its commits with whether they break it, and the commits that its comment has shown.
        self.pushed = defaultdict(dict)
        self.shown = defaultdict(list)
        self._dice = random.Random(SEED)
        self._handle = reviewing.github.server.handler
        reviewing.github.server.handler = self.handle

    def handle(self, request):
        is_comment = request.method != "GET" and "/issues/" in request.path

        def do():
            response = self._handle(request)
            for number in self.pushed.copy() if is_comment else ():
                self.shown[number] += filter(None, map(reviewed_commit, self.reviewing.comments(number)[:1]))
            return response

        if not self.failing or self._dice.random() > (0.4 if is_comment else 0.03):
            return do()
        name = self._dice.choice(list(FAULTS))
        self.counts[f"forge: {name}"] += 1
        return FAULTS[name](do)

    def acknowledged(self, service, delivery, payload):
        try:
            status = service.deliver("pull_request", payload, delivery)[0]
        except (OSError, http.client.HTTPException):
            status = "none"
        self.counts[f"answer: {status}"] += 1
        return status in (200, 202)

    def deliveries(self, dice):
        """Pushes as it goes. Every push is delivered, a quarter of them after later ones."""
        delayed, earlier = [], []
        for left in range(DELIVERIES, 0, -1):
            while left > len(delayed) and (len(self.pushed) < PULLS or dice.random() < 0.7):
                number = len(self.pushed) + 1 if len(self.pushed) < PULLS else dice.randint(1, PULLS)
                breaks = dice.random() < 0.5
                payload = self.reviewing.push(number, BREAKING if breaks else MENDING)
                commit = payload["pull_request"]["head"]["sha"]
                self.pushed[number][commit] = breaks
                delayed.append((commit, payload))
                if dice.random() < 0.75:
                    earlier.append(delayed.pop())
                    break
            else:
                earlier.append(delayed.pop(dice.randrange(len(delayed))) if delayed else dice.choice(earlier))
            yield earlier[-1]

    def send(self):
        dice = random.Random(SEED + 1)
        for delivery in self.deliveries(dice):
            wait_for(lambda d=delivery: self.acknowledged(dice.choice(self.services), *d), "an acknowledgement")
            self.sent += 1
            time.sleep(dice.random() * 0.2)

    def kill(self, sending):
        """The last kills fall among the jobs that decide the outcome."""
        dice = random.Random(SEED + 2)
        during = list(range(1, DELIVERIES, DELIVERIES_PER_KILL))
        for due in during + [DELIVERIES] * (1 + len(during) // 8):
            wait_for(lambda due=due: self.sent >= due or sending.done(), "deliveries")
            time.sleep(dice.random() * (4 if due == DELIVERIES else 1))
            service = dice.choice(self.services)
            service.kill()
            service.start()
            self.counts["kills"] += 1


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
def test_every_pull_request_ends_with_one_comment_for_its_newest_commit(store, reviewing, request):
    if store == "sqlite":
        services = [reviewing.serve()]
    else:
        shared = ["--database", request.getfixturevalue("postgresql").create_database()]
        services = [reviewing.serve(*shared, "--workers", 1) for _ in range(3)]
    run = FaultRun(reviewing, services)
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(run.send)
        run.kill(sending)
        sending.result()
    run.failing = False
    services[0].wait_until_idle(1800)

    jobs = Counter(line["message"] for service in services for line in service.log(kind="review"))
    print(f"\n{store}: {sum(map(len, run.pushed.values()))} pushes", *sorted((run.counts + jobs).items()), sep="\n  ")
    assert run.sent == DELIVERIES and len(run.pushed) == PULLS
    for number, commits in run.pushed.items():
        reviewing.assert_reviewed(number)
        order = list(commits)
        assert ("does not compile" in reviewing.comments(number)[0]) == commits[order[-1]], number
        assert run.shown[number] == sorted(run.shown[number], key=order.index), "an older review replaced a newer one"
