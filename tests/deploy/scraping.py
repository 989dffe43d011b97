"""A real Prometheus with the shipped configuration, but for the targets and the intervals."""

import json
import shutil
import subprocess
import urllib.parse
import urllib.request
from contextlib import suppress

import yaml
from deployment import DEPLOY, need
from processes import eventually, free_port

from handloop.evaluation.bench.processes import Process


class Prometheus(Process):
    def __init__(self, folder, secrets, targets):
        """`targets` gives the address of the metrics for each name that DNS would resolve."""
        need("prometheus")
        file = shutil.copytree(DEPLOY / "prometheus", folder / "etc") / "prometheus.yml"
        config = yaml.safe_load(file.read_text().replace("/run/secrets", str(secrets)))
        config["global"] |= {"scrape_interval": "1s", "evaluation_interval": "1s"}
        [job] = config["scrape_configs"]
        [lookup] = job.pop("dns_sd_configs")
        job["static_configs"] = [
            {"targets": [targets[name]], "labels": {"__meta_dns_name": name}}
            for name in lookup["names"]
        ]
        file.write_text(yaml.safe_dump(config))
        self._address = f"127.0.0.1:{free_port()}"
        command = ["prometheus", f"--config.file={file}", f"--web.listen-address={self._address}"]
        self.process = subprocess.Popen([*command, f"--storage.tsdb.path={folder / 'data'}"])

    def await_scrapes(self):
        def answers():
            with suppress(OSError):
                return self.query("up")

        eventually(answers, 120)

    def ask(self, path, **parameters):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = f"http://{self._address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        with direct.open(url, timeout=60) as answer:
            return json.load(answer)["data"]

    def query(self, expression):
        """The labels and the value of each series, as a Grafana panel would get them."""
        found = self.ask("query", query=expression.replace("$__rate_interval", "5m"))["result"]
        return [(series["metric"], float(series["value"][1])) for series in found]

    def values(self, expression, by):
        return {labels.get(by): value for labels, value in self.query(expression)}
