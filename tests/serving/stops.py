"""Stop real servers with SIGTERM at awkward moments, and count the exit statuses.

Usage: stops.py COUNT
"""

import signal
import sys
import tempfile
import threading
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import count, cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from processes import Redis, Worker, eventually

from handloop.evaluation.synthetic import make_scene
from handloop_client import Client, ServerError

MOMENTS = ("first result", "busy", "first result", "signalled again and again", "starting")
CAMERAS = 3


def feed(session, images, frames):
    with suppress(ServerError):
        for index, image in zip(count(), cycle(images)):
            frames[session] = session.update(image, index / 30).frame + 1


def stop_once(folder, store, moment, images):
    """The exit status, and what else went wrong."""
    store.client.flushall()
    with Worker(folder, "--redis", store.url) as worker, ExitStack() as stack:
        eventually(lambda: "Listening" in worker.log.read_text(), 300)
        client = stack.enter_context(Client(worker.address, connect_timeout_s=5))
        sessions, frames = [client.session("camera-0")], Counter()
        if moment == "first result":
            sessions[0].update(images[0], 0)
        elif moment != "starting":
            client.watch("camera-0")
            sessions += [client.session(f"camera-{index}") for index in range(1, CAMERAS)]
            for session in sessions:
                threading.Thread(target=feed, args=(session, images, frames)).start()
            eventually(lambda: min(frames[session] for session in sessions) >= 3, 300)
        worker.process.terminate()
        if moment == "signalled again and again":
            eventually(lambda: worker.process.send_signal(signal.SIGINT) or has_ended(worker), 60)
        status = worker.process.wait(60)
        for session in sessions:
            session.give_up()
    faults = [word for word in ("Traceback", "ERROR") if word in worker.log.read_text()]
    if moment != "starting" and len(store.client.keys("*:state")) != len(sessions):
        faults.append("a session was not stored")
    return status, *faults


def has_ended(worker):
    return worker.process.poll() is not None


def stop_many(folder, moments):
    images = [shot.image for shot in make_scene("wave", size=(320, 240), duration_s=0.2).shots()]
    with Redis(folder) as store:
        for moment in moments:
            yield moment, *stop_once(folder, store, moment, images)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = Counter(stop_many(Path(scratch), islice(cycle(MOMENTS), int(sys.argv[1]))))
    for (moment, status, *faults), times in sorted(outcomes.items()):
        print(f"{times:4} x {moment}: status {status}", *faults)
    sys.exit(any(outcome[1:] != (0,) for outcome in outcomes))
