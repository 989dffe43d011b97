import re
import shutil
from pathlib import Path

import pytest
import yaml
from deployment import DEPLOY, TARGETS, make_secrets, run

CASES = Path(__file__).with_name("alert_cases.yml")
[GROUP] = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"]
QUERIES = [target["expr"] for target in TARGETS]


def test_prometheus_accepts_its_configuration(tmp_path):
    make_secrets(tmp_path / "secrets")
    config = shutil.copytree(DEPLOY / "prometheus", tmp_path / "etc") / "prometheus.yml"
    config.write_text(config.read_text().replace("/run/secrets", str(tmp_path / "secrets")))
    assert f"{len(GROUP['rules'])} rules found" in run("promtool", "check", "config", config)


def test_every_alert_fires_when_it_should_and_not_before():
    checks = [
        c for one in yaml.safe_load(CASES.read_text())["tests"] for c in one["alert_rule_test"]
    ]
    fired = {check["alertname"] for check in checks if check.get("exp_alerts")}
    assert fired == {rule["alert"] for rule in GROUP["rules"]}
    assert "SUCCESS" in run("promtool", "test", "rules", CASES)


@pytest.fixture(scope="module")
def samples(server, wave_shots):
    from handloop_client import Client

    with Client(str(server.address)) as client, client.session() as session:
        list(session.track(wave_shots[:3]))
    return [sample for family in server.metrics.registry.collect() for sample in family.samples]


@pytest.mark.parametrize("query", QUERIES + [rule["expr"] for rule in GROUP["rules"]])
def test_a_server_exports_every_metric_and_label_that_is_asked_for(query, samples):
    selectors = re.findall(r"\b((?:handloop|process)_\w+)(?:\{(.*?)\})?", query)
    assert selectors or "up{" in query
    groups = set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query))))
    for name, matchers in selectors:
        labels = {pair for one in samples if one.name == name for pair in one.labels.items()}
        assert name in {one.name for one in samples}
        assert groups - {"job", "instance"} <= dict(labels).keys()
        for label, values in re.findall(r'(\w+)=~?"(.*?)"', matchers):
            assert {(label, value) for value in values.split("|")} <= labels
