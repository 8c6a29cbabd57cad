import subprocess
from pathlib import Path

import yaml

from scripts.stack import Launch
from tests.support.servers import tool

ROOT = Path(__file__).parents[2]


def render(overlay):
    """Takes an overlay's name, or any folder."""
    done = subprocess.run(
        [tool("kubectl"), "kustomize", ROOT / "k8s/overlays" / overlay], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return list(yaml.safe_load_all(done.stdout))


def workloads(documents):
    return [each for each in documents if "template" in each.get("spec", {})]


def launches(documents):
    """The arguments and variables of every Newsweave container, by its workload's name, without secrets."""
    maps = {each["metadata"]["name"]: each["data"] for each in documents if each["kind"] == "ConfigMap"}
    found = {}
    for workload in workloads(documents):
        pod = workload["spec"]["template"]["spec"]
        for container in (*pod.get("initContainers", ()), *pod["containers"]):
            if container["name"] in ("newsweave", "migrate"):
                assert "command" not in container and "env" not in container
                [source] = [each["configMapRef"] for each in container["envFrom"] if "configMapRef" in each]
                name = "migrate" if container["name"] == "migrate" else workload["metadata"]["name"]
                found[name] = Launch(container["args"], maps[source["name"]])
    return found
