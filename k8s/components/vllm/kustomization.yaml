# The LLM, on one GPU. Use it in place of the tgi component.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [vllm.yaml]

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - NEWSWEAVE_LLM_URL=http://vllm:8080
      - NEWSWEAVE_LLM_IN_HOUSE=true
      - NEWSWEAVE_LLM_MODEL=HuggingFaceTB/SmolLM2-1.7B-Instruct
