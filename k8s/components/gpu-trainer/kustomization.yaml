# Gives the trainer a GPU and the CUDA image.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: trainer
      spec:
        strategy: {type: Recreate}
        template:
          spec:
            tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
            containers:
              - name: newsweave
                image: newsweave-cuda
                resources:
                  limits: {memory: 16Gi, nvidia.com/gpu: 1}
