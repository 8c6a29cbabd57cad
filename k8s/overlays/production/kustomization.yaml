# For your own Kafka, PostgreSQL and Qdrant. Copy this folder, and replace every example.com.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: newsweave

resources: [../../base, ../../monitoring, ingress.yaml, autoscaling.yaml]

components:
  - ../../components/tgi  # or ../../components/vllm
  # - ../../components/prometheus-operator
  # - ../../components/gpu-trainer

images:
  - {name: newsweave, newName: registry.example.com/newsweave, newTag: 0.1.0}
  - {name: newsweave-cuda, newName: registry.example.com/newsweave, newTag: 0.1.0-cuda}

# autoscaling.yaml sets the others.
replicas:
  - {name: gateway, count: 2}
  - {name: relay, count: 2}
  - {name: ingest, count: 2}
  - {name: relations, count: 2}
  - {name: delivery, count: 2}

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - NEWSWEAVE_KAFKA_SERVERS=kafka.example.com:9093
      - NEWSWEAVE_KAFKA_TLS=true
      - NEWSWEAVE_KAFKA_PARTITIONS=12
      - NEWSWEAVE_QDRANT_URL=https://qdrant.example.com:6333
