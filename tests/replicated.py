"""Real Sentinel and Cluster deployments on loopback, each with one primary that has a replica.

They detect failures slowly until a test kills the primary, so a busy machine starts no failover.
"""

from contextlib import ExitStack, contextmanager

from processes import Redis, eventually, free_port
from redis.crc import key_slot

PATIENT_MS, QUICK_MS = 120_000, 500


def port(server):
    return int(server.url.rpartition(":")[2])


def role(server):
    return server.client.info("replication")["role"]


class Replicated(ExitStack):
    def node(self, folder, *options):
        folder.mkdir(parents=True)
        return self.enter_context(Redis(folder, "--repl-diskless-sync-delay", "0", *options))

    def await_replica(self):
        """A full copy is ready only a moment after the link is up."""

        def confirms():
            steps = self.primary.client.pipeline(transaction=False)
            return steps.execute_command("SPUBLISH", self.key, "").wait(1, 200).execute()[1]

        eventually(confirms, 60)

    @contextmanager
    def replica_cut_off(self):
        with self.replica.hung():
            self.primary.client.client_kill_filter(_type="replica")
            yield

    def fail_over(self):
        """Wait for the replica to take over from the killed primary, and bring that one back."""
        self.detect_within(QUICK_MS)
        self.primary, self.replica = self.replica, self.primary
        eventually(lambda: role(self.primary) == "master", 90)
        self.detect_within(PATIENT_MS)
        self.rejoin()
        self.await_replica()


class SentinelProcess(Redis):
    def __init__(self, config, *options):
        self._config = config
        super().__init__(config.parent, "--sentinel", *options)

    def start(self):
        self._command.insert(1, str(self._config))
        return super().start()


class Sentinel(Replicated):
    key = "any"

    def __init__(self, folder):
        super().__init__()
        self.primary = self.node(folder / "first")
        self.replica = self.node(folder / "second")
        self.replica.client.replicaof("127.0.0.1", port(self.primary))
        self.await_replica()
        config = folder / "sentinel.conf"
        config.write_text(f"sentinel monitor main 127.0.0.1 {port(self.primary)} 1\n")
        self.sentinel = self.enter_context(SentinelProcess(config))
        self.detect_within(PATIENT_MS)
        eventually(lambda: self.sentinel.client.sentinel_slaves("main"))
        # The first Sentinel in the list is down.
        self.url = f"redis+sentinel://127.0.0.1:{free_port()},127.0.0.1:{port(self.sentinel)}/main"

    def detect_within(self, ms):
        self.sentinel.client.sentinel_set("main", "down-after-milliseconds", ms)

    def rejoin(self):
        eventually(
            lambda: self.sentinel.client.sentinel_master("main")["port"] == port(self.primary)
        )
        self.replica.start().client.replicaof("127.0.0.1", port(self.primary))


class Cluster(Replicated):
    """Three shards. The slots of the `keys` are those of the shard that has the replica."""

    def __init__(self, folder, keys):
        super().__init__()
        self.key, buses = keys[0], [free_port() for _ in range(4)]
        options = f"--cluster-enabled yes --cluster-node-timeout {PATIENT_MS}".split()
        self.nodes = [self.node(folder / str(b), *options, "--cluster-port", str(b)) for b in buses]
        *others, self.primary, self.replica = self.nodes
        own = {key_slot(key.encode()) for key in keys}
        rest = sorted(set(range(16384)) - own)
        for index, slots in enumerate([rest[:8000], rest[8000:], own, ()]):
            node = self.nodes[index]
            self.command(node, "SET-CONFIG-EPOCH", index + 1)
            if slots:
                self.command(node, "ADDSLOTS", *slots)
        for node in self.nodes:
            for other, bus in zip(self.nodes, buses, strict=True):
                self.command(node, "MEET", "127.0.0.1", port(other), bus)
        eventually(self.agreed, 60)
        self.command(self.replica, "REPLICATE", self.command(self.primary, "MYID"))
        self.await_replica()
        eventually(lambda: all(b"slave" in self.command(node, "NODES") for node in others), 60)
        self.url = "redis+cluster://" + ",".join(f"127.0.0.1:{port(n)}" for n in self.nodes[:3])

    @staticmethod
    def command(node, *words):
        return node.client.execute_command("CLUSTER", *words)

    def agreed(self):
        return all(b"state:ok" in self.command(node, "INFO") for node in self.nodes)

    def detect_within(self, ms):
        for node in self.nodes:
            if node.process.poll() is None:
                node.client.config_set("cluster-node-timeout", ms)

    def rejoin(self):
        self.replica.start()
        eventually(lambda: role(self.replica) == "slave" and self.agreed(), 60)
