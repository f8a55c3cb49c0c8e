# One job on a cluster of its own. A retry goes on from the finished shards.
# The secret `zhupi` holds the object store's credentials. See docs/ray.md.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: zhupi-correct
spec:
  entrypoint: >-
    python /opt/zhupi/jobs/run_pipeline.py /opt/zhupi/pipelines/gec_correct.yaml
    --set vars.input=s3://YOUR_BUCKET/corpus/ --set vars.output=s3://YOUR_BUCKET/corrected/
  backoffLimit: 2
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 60
  rayClusterSpec:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    autoscalerOptions: {version: v2, idleTimeoutSeconds: 300}
    authOptions: {mode: token}
    headGroupSpec:
      serviceType: ClusterIP
      rayStartParams: {num-cpus: "0"}
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: ray-head
              image: YOUR_REGISTRY/zhupi:latest
              envFrom: [{secretRef: {name: zhupi}}]
              env:
                # The image asks for every GPU of its node. A pod that reserves none must take none.
                - {name: NVIDIA_VISIBLE_DEVICES, value: void}
                # The worker groups below, so that a job can tell at once what it will never get.
                - {name: ZHUPI_NODE_TYPES, value: "[{CPU: 8, max: 10}, {CPU: 6, GPU: 1, max: 4}]"}
              resources:
                limits: {cpu: 4, memory: 16Gi}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 10
        rayStartParams: {}
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: ray-worker
                image: YOUR_REGISTRY/zhupi:latest
                envFrom: [{secretRef: {name: zhupi}}]
                env: [{name: NVIDIA_VISIBLE_DEVICES, value: void}]
                resources:
                  limits: {cpu: 8, memory: 24Gi}
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            restartPolicy: Never
            tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
            containers:
              - name: ray-worker
                image: YOUR_REGISTRY/zhupi:latest
                envFrom: [{secretRef: {name: zhupi}}]
                resources:
                  limits: {cpu: 6, memory: 24Gi, nvidia.com/gpu: 1}
