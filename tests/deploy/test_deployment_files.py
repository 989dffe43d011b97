"""Compose and Kubernetes, as far as they can be checked without an engine or a cluster."""

import argparse
import copy
import dataclasses
import json
import re
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from deployment import DEPLOY, ROOT, make_secrets, run

from handloop.cli import serve
from handloop.serving.settings import SERVICES, ServerSettings


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return tmp_path_factory.mktemp("project")


@pytest.fixture(scope="module")
def secrets(project):
    return make_secrets(project / "deploy/secrets")


@pytest.fixture(scope="module")
def compose(project, secrets):
    where = "--file", ROOT / "docker-compose.yml", "--project-directory", project
    return json.loads(run("docker-compose", *where, "config", "--format", "json"))


@pytest.fixture(scope="module")
def resources():
    return list(yaml.safe_load_all(run("kubectl", "kustomize", DEPLOY / "kubernetes")))


@pytest.fixture(scope="module")
def manifests(resources):
    return {(one["kind"], one["metadata"]["name"]): one["spec"] for one in resources}


@pytest.fixture
def settings_of(monkeypatch):
    """What `handloop serve` makes of a container's command and variables."""

    def parse(command, variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        parser = argparse.ArgumentParser(allow_abbrev=False)
        serve.add_arguments(parser)
        known = set(re.findall(r"HANDLOOP_\w+", parser.format_help()))
        assert {name for name in variables if name.startswith("HANDLOOP_")} <= known
        assert command[0] == "serve"
        given = vars(parser.parse_args(command[1:]))
        names = [field.name for field in dataclasses.fields(ServerSettings)]
        return ServerSettings(**{name: given[name] for name in names if given[name] is not None})

    return parse


def check_service(name, settings, mounted):
    assert settings.only == name
    assert settings.tokens and not settings.insecure
    assert {value for value in vars(settings).values() if isinstance(value, Path)} == mounted
    if name == "tracking":
        assert settings.redis and settings.detection and settings.flow


def test_secrets_are_random_private_and_kept(tmp_path, secrets):
    first = make_secrets(tmp_path)
    assert not set(first.values()) & set(secrets.values())
    assert make_secrets(tmp_path) == first
    assert tmp_path.stat().st_mode & 0o777 == 0o700
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o644}


def test_secrets_reach_neither_git_nor_the_image():
    assert "deploy/secrets/" in (ROOT / ".gitignore").read_text().splitlines()
    lines = (DEPLOY / "Dockerfile.dockerignore").read_text().splitlines()
    assert "*" in lines
    let_in = [line[1:] for line in lines if line.startswith("!")]
    assert not any(Path("deploy/secrets/client-token").is_relative_to(path) for path in let_in)


@pytest.mark.parametrize("name", SERVICES)
def test_the_server_accepts_what_compose_gives_it(name, compose, settings_of):
    service = compose["services"][name]
    settings = settings_of(service["command"], service.get("environment", {}))
    check_service(name, settings, {Path("/run/secrets", s["source"]) for s in service["secrets"]})


def test_compose_publishes_on_loopback_alone_and_only_what_asks_for_a_secret(compose):
    services = compose["services"]
    ports = {(name, p["host_ip"]) for name, one in services.items() for p in one.get("ports", ())}
    assert ports == {(name, "127.0.0.1") for name in ("tracking", "display", "grafana")}
    assert all(one["read_only"] and one["cap_drop"] == ["ALL"] for one in services.values())
    assert all(Path(secret["file"]).is_file() for secret in compose["secrets"].values())


@pytest.mark.parametrize("name", SERVICES)
def test_the_server_accepts_what_kubernetes_gives_it(name, manifests, secrets, settings_of):
    pod = manifests["Deployment", name]["template"]["spec"]
    [container] = pod["containers"]
    variables = {
        one["name"]: one.get("value") or secrets[one["valueFrom"]["secretKeyRef"]["key"]]
        for one in container.get("env", ())
    }
    [folder] = [m["mountPath"] for m in container["volumeMounts"] if m["name"] == "secrets"]
    [items] = [volume["secret"]["items"] for volume in pod["volumes"] if "secret" in volume]
    assert {item["key"] for item in items} <= set(secrets)
    settings = settings_of(container["args"], variables)
    check_service(name, settings, {Path(folder, item["path"]) for item in items})
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        assert settings.listen.endswith(f":{container[probe]['grpc']['port']}")


@pytest.mark.parametrize("name", SERVICES)
def test_each_deployment_is_found_scaled_and_protected(name, manifests):
    labels = manifests["Deployment", name]["template"]["metadata"]["labels"]
    service, scaler = manifests["Service", name], manifests["HorizontalPodAutoscaler", name]
    assert service["selector"] == labels
    assert (service.get("clusterIP") == "None") == (name in ("detection", "flow"))
    assert manifests["PodDisruptionBudget", name]["selector"]["matchLabels"] == labels
    assert scaler["scaleTargetRef"]["name"] == name and scaler["minReplicas"] >= 2


@pytest.mark.parametrize("version", ["1.27", "1.37"])  # the first is the oldest that the docs allow
def test_every_resource_fits_the_schemas_of_kubernetes(resources, version):
    for resource in resources:
        kubernetes_validate.validate(resource, version, strict=True)
    misspelt = copy.deepcopy(next(one for one in resources if one["kind"] == "Deployment"))
    misspelt["spec"]["template"]["spec"]["containers"][0]["readynessProbe"] = {}
    with pytest.raises(kubernetes_validate.ValidationError, match="readynessProbe"):
        kubernetes_validate.validate(misspelt, version, strict=True)


def test_no_pod_has_privileges_or_service_links(manifests):
    pods = [spec["template"]["spec"] for spec in manifests.values() if "template" in spec]
    assert len(pods) == len(SERVICES) + 1
    for pod in pods:
        assert pod["enableServiceLinks"] is False
        assert pod["securityContext"]["runAsNonRoot"]
        assert all(one["securityContext"]["readOnlyRootFilesystem"] for one in pod["containers"])


def test_the_protos_pass_buf_lint():
    assert run("buf", "lint", cwd=ROOT / "protos") == ""
