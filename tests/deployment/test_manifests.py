"""The manifests, as a real Kubernetes API server, Compose and promtool judge them."""

import json
import os
import re
import secrets
import shutil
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
DRY_RUN = "--dry-run=server"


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

        def apply(documents, *options):
            """The namespace is really applied, so that it warns of each pod that its level would refuse."""
            namespaces = [each for each in documents if each["kind"] == "Namespace"]
            succeed(*command, "apply", "-f", "-", input=yaml.safe_dump_all(namespaces))
            strictly = ["apply", "--validate=strict", "--warnings-as-errors", *options, "-f", "-"]
            return succeed(*command, *strictly, input=yaml.safe_dump_all(documents))

        yield apply
        server.crash()


@pytest.fixture
def production_with(tmp_path):
    """A copy of the overlay, as the manual asks, with some of its text replaced."""

    def edited(old, new):
        shutil.copytree(ROOT / "k8s", tmp_path / "k8s", dirs_exist_ok=True)
        file = tmp_path / "k8s/overlays/production/kustomization.yaml"
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
        return render(file.parent)

    return edited


def of_kind(documents, kind):
    return {each["metadata"]["name"]: each for each in documents if each["kind"] == kind}


def pod_of(documents, name):
    return of_kind(documents, "Deployment")[name]["spec"]["template"]["spec"]


@pytest.mark.parametrize("overlay", ["dev", "production"])
def test_the_api_server_accepts_the_overlay(kubectl, overlay):
    assert "deployment.apps/ranking created" in kubectl(render(overlay), DRY_RUN)


def test_the_api_server_accepts_a_trainer_with_a_gpu(kubectl, production_with):
    documents = production_with("# - ../../components/gpu-trainer", "- ../../components/gpu-trainer")
    assert "newsweave:0.1.0-cuda" in kubectl(documents, DRY_RUN, "-o", "yaml")


def test_tgi_is_root_without_capabilities_and_is_alone_in_needing_a_lower_level(kubectl):
    documents = render("production")
    pod = pod_of(documents, "tgi")
    assert (pod["securityContext"]["runAsUser"], pod["securityContext"].get("runAsNonRoot")) == (0, None)
    assert pod["containers"][0]["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    restricted = of_kind(render("dev"), "Namespace").values()
    kubectl(
        [*restricted, *(each for each in workloads(documents) if each["metadata"]["name"] != "tgi")], DRY_RUN
    )
    with pytest.raises(AssertionError, match="PodSecurity"):
        kubectl([*restricted, *workloads(documents)], DRY_RUN)


def test_vllm_takes_tgis_place_at_the_restricted_level(kubectl, production_with):
    documents = production_with("- ../../components/tgi", "- ../../components/vllm")
    assert "deployment.apps/vllm created" in kubectl(documents, DRY_RUN)
    assert set(of_kind(documents, "Namespace")["newsweave"]["metadata"]["labels"].values()) == {"restricted"}
    assert launches(documents)["narratives"].variables["NEWSWEAVE_LLM_URL"] == "http://vllm:8080"
    [online] = of_kind(documents, "NetworkPolicy")["internet"]["spec"]["podSelector"]["matchExpressions"]
    assert "vllm" in online["values"]


@pytest.mark.parametrize(("old", "new"), [("PARTITIONS=12", "PARTITIONS=24"), ("0.1.0}", "0.2.0}")])
def test_a_changed_setting_or_image_can_be_applied_at_once_and_migrates(kubectl, production_with, old, new):
    """In a namespace of its own, since these are no dry runs."""

    def moved(documents):
        documents = [each for each in documents if each["kind"] != "Service"]
        for each in documents:
            each["metadata"]["name" if each["kind"] == "Namespace" else "namespace"] = "upgraded"
        return documents

    kubectl(moved(render("production")))
    changed = production_with(old, new)
    assert "deployment.apps/relay configured" in kubectl(moved(changed))
    [migration], [relay] = (pod_of(changed, "relay")[each] for each in ("initContainers", "containers"))
    assert migration["args"][0] == "migrate"
    assert (migration["image"], migration["envFrom"]) == (relay["image"], relay["envFrom"])


def test_the_ingress_neither_limits_bodies_nor_buffers_streams():
    annotations = of_kind(render("production"), "Ingress")["newsweave"]["metadata"]["annotations"]
    assert annotations["nginx.ingress.kubernetes.io/proxy-body-size"] == "0"
    assert annotations["nginx.ingress.kubernetes.io/proxy-buffering"] == "off"


def test_the_prometheus_operator_is_given_every_service_and_every_alert(production_with):
    component = "- ../../components/prometheus-operator"
    documents = production_with(f"# {component}", component)
    [monitor], [rules] = (of_kind(documents, kind).values() for kind in ("PodMonitor", "PrometheusRule"))
    [endpoint], wanted = monitor["spec"]["podMetricsEndpoints"], monitor["spec"]["selector"]["matchLabels"]
    scraped = {
        name
        for name, each in of_kind(documents, "Deployment").items()
        if wanted.items() <= each["spec"]["template"]["metadata"]["labels"].items()
        and endpoint["port"] in [port["name"] for port in pod_of(documents, name)["containers"][0]["ports"]]
    }
    assert scraped == {*SERVICES, RELAY}
    alerts = yaml.safe_load((MONITORING / "alerts.yaml").read_text())
    assert rules["spec"] == alerts, "run python -m scripts.alert_rules"
    assert (
        monitor["metadata"]["labels"] == rules["metadata"]["labels"] == {"release": "kube-prometheus-stack"}
    )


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
