"""Writes the alert rules as the Prometheus Operator takes them: python -m scripts.alert_rules"""

from pathlib import Path
from textwrap import indent

K8S = Path(__file__).parents[1] / "k8s"
RULES = K8S / "components/prometheus-operator/rules.yaml"
HEADER = """\
# Written from monitoring/alerts.yaml by `python -m scripts.alert_rules`.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: newsweave
spec:
"""

if __name__ == "__main__":
    RULES.write_text(HEADER + indent((K8S / "monitoring/alerts.yaml").read_text(), "  "))
