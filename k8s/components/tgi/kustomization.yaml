# The LLM, on one GPU.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [tgi.yaml]

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - NEWSWEAVE_LLM_URL=http://tgi:8080
      - NEWSWEAVE_LLM_IN_HOUSE=true
      - NEWSWEAVE_LLM_MODEL=HuggingFaceTB/SmolLM2-1.7B-Instruct
