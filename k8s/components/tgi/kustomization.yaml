# The LLM, on one GPU.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [tgi.yaml]

# TGI runs only as root, which the restricted level refuses. The other pods still meet that level.
patches:
  - target: {kind: Namespace}
    patch: |-
      apiVersion: v1
      kind: Namespace
      metadata:
        name: any
        labels:
          pod-security.kubernetes.io/enforce: baseline
          pod-security.kubernetes.io/warn: baseline
          pod-security.kubernetes.io/audit: restricted

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - NEWSWEAVE_LLM_URL=http://tgi:8080
      - NEWSWEAVE_LLM_IN_HOUSE=true
      - NEWSWEAVE_LLM_MODEL=HuggingFaceTB/SmolLM2-1.7B-Instruct
