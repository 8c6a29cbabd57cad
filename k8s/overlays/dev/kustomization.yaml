# Everything on one node, with its own Kafka, PostgreSQL and Qdrant, and no LLM.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: newsweave

resources: [../../base, postgres.yaml, kafka.yaml, qdrant.yaml, network-policy.yaml]

images:
  - {name: newsweave, newTag: dev}

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - NEWSWEAVE_KAFKA_SERVERS=kafka:9092
      - NEWSWEAVE_QDRANT_URL=http://qdrant:6333
      - NEWSWEAVE_LLM_ENABLED=false
      - NEWSWEAVE_DATABASE_POOL_SIZE=4

patches:
  - target: {kind: PersistentVolumeClaim, name: models}
    patch: |-
      - {op: replace, path: /spec/accessModes, value: [ReadWriteOnce]}
  - target: {kind: Deployment, labelSelector: newsweave/role=service}
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests
        value: {cpu: 50m, memory: 256Mi}
