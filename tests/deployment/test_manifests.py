"""The manifests, as a real Kubernetes API server, Compose and promtool judge them."""

import json
import os
import re
import secrets
import subprocess

import pytest
import yaml
from prometheus_client import REGISTRY

from newsweave.cli.services import RELAY, SERVICES, build_services
from newsweave.config.settings import Settings
from scripts.processes import Process, spare_port
from tests.support.manifests import ROOT, launches, render, workloads
from tests.support.servers import tool

MONITORING = ROOT / "k8s/monitoring"


def succeed(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def unknown_settings(variables):
    named = [name.removeprefix("NEWSWEAVE_").lower() for name in variables if name.startswith("NEWSWEAVE_")]
    return set(named) - Settings.model_fields.keys()


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory, certificates):
    folder, token = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex(16)
    (folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
    store, peer, port = spare_port(), spare_port(), spare_port()
    etcd = [
        tool("etcd"),
        f"--data-dir={folder}/etcd",
        f"--listen-client-urls=http://127.0.0.1:{store}",
        f"--advertise-client-urls=http://127.0.0.1:{store}",
        f"--listen-peer-urls=http://127.0.0.1:{peer}",
    ]
    api = [
        tool("kube-apiserver"),
        f"--etcd-servers=http://127.0.0.1:{store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        f"--tls-cert-file={certificates}/certificate.pem",
        f"--tls-private-key-file={certificates}/key.pem",
        f"--token-auth-file={folder}/tokens",
        f"--service-account-key-file={certificates}/key.pem",
        f"--service-account-signing-key-file={certificates}/key.pem",
        "--service-account-issuer=https://127.0.0.1",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]
    command = [
        tool("kubectl"),
        f"--kubeconfig={os.devnull}",
        f"--cache-dir={folder}/cache",
        f"--server=https://127.0.0.1:{port}",
        f"--certificate-authority={certificates}/ca.pem",
        f"--token={token}",
    ]
    with Process(etcd, store, folder / "etcd.log"), Process(api, port, folder / "api.log") as server:
        server.wait(
            lambda: subprocess.run([*command, "get", "--raw=/readyz"], capture_output=True).returncode == 0
        )
        succeed(*command, "apply", "-f", ROOT / "k8s/base/namespace.yaml")
        # The namespace warns of each pod that its security level would refuse.
        yield [*command, "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors"]
        server.crash()


@pytest.mark.parametrize("overlay", ["dev", "production"])
def test_the_api_server_accepts_the_overlay(kubectl, overlay):
    assert "deployment.apps/ranking created" in succeed(*kubectl, "-k", ROOT / "k8s/overlays" / overlay)


def test_the_api_server_accepts_a_trainer_with_a_gpu(kubectl, tmp_path):
    k8s = os.path.relpath(ROOT / "k8s", tmp_path)
    overlay = {"resources": [f"{k8s}/overlays/production"], "components": [f"{k8s}/components/gpu-trainer"]}
    (tmp_path / "kustomization.yaml").write_text(yaml.safe_dump(overlay))
    assert "image: newsweave-cuda" in succeed(*kubectl, "-k", tmp_path, "-o", "yaml")


def test_the_api_server_would_object_to_a_pod_that_may_be_root(kubectl):
    workload = workloads(render("dev"))[0]
    del workload["spec"]["template"]["spec"]["securityContext"]
    done = subprocess.run([*kubectl, "-f", "-"], input=json.dumps(workload), capture_output=True, text=True)
    assert (done.returncode, "PodSecurity" in done.stderr) == (1, True)


@pytest.mark.parametrize("overlay", ["dev", "production"])
def test_every_service_is_deployed_with_settings_that_exist_and_no_secret(overlay):
    documents = render(overlay)
    found = launches(documents)
    assert found.keys() == {*SERVICES, RELAY, "migrate", "gateway"}
    assert all(found[name].arguments == ["run", name] for name in (*SERVICES, RELAY))
    assert not unknown_settings(found[RELAY].variables)
    assert "Secret" not in {each["kind"] for each in documents}


def test_each_autoscaler_follows_a_consumer_of_its_service(system):
    services = build_services(system.context)
    scalers = [each["spec"] for each in render("production") if each["kind"] == "HorizontalPodAutoscaler"]
    assert scalers
    for scaler in scalers:
        followed = scaler["metrics"][0]["external"]["metric"]["selector"]["matchLabels"]["consumer"]
        assert followed in [each.name for each in services[scaler["scaleTargetRef"]["name"]].consumers]


def test_compose_runs_every_service_and_publishes_only_on_loopback():
    given = os.environ | {"NEWSWEAVE_API_KEYS": "key", "POSTGRES_PASSWORD": "password"}
    command = [
        tool("docker-compose"),
        "-f",
        ROOT / "docker/compose.yaml",
        "--profile=gpu",
        "config",
        "--format=json",
    ]
    services = json.loads(succeed(*command, env=given))["services"]
    assert all(services[name]["command"] == ["run", name] for name in (*SERVICES, RELAY))
    assert not unknown_settings(services[RELAY]["environment"])
    assert [port["host_ip"] for each in services.values() for port in each.get("ports", ())] == ["127.0.0.1"]


def test_each_alert_fires_on_its_fault_and_not_otherwise():
    succeed(tool("promtool"), "check", "rules", MONITORING / "alerts.yaml")
    succeed(tool("promtool"), "test", "rules", ROOT / "tests/deployment/alerts_test.yaml")


def test_the_dashboard_and_the_alerts_ask_for_metrics_that_exist(tmp_path):
    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    rules = [{"record": f"panel{each['id']}", "expr": each["targets"][0]["expr"]} for each in panels]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    succeed(tool("promtool"), "check", "rules", tmp_path / "rules.yaml")
    asked = re.findall(r"newsweave_\w+", json.dumps(rules) + (MONITORING / "alerts.yaml").read_text())
    assert {re.sub("_(total|bucket)$", "", name) for name in asked} <= {
        each.name for each in REGISTRY.collect()
    }
