# The API for correcting and rating, on one GPU at its least.
# The secret `zhupi` holds ZHUPI_API_KEY, without which the service does not start. See docs/ray.md.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: zhupi-api
spec:
  serveConfigV2: |
    proxy_location: EveryNode
    http_options: {host: 0.0.0.0, port: 8000}
    logging_config: {enable_access_log: false}
    # Without this, Serve's proxy loses the requests of editors that are written in Java, such as LTeX+.
    controller_options:
      runtime_env:
        env_vars:
          RAY_SERVE_HTTP_PROXY_CALLBACK_IMPORT_PATH: zhupi.distributed.ray_internals.parse_http_with_h11
    applications:
      - name: zhupi
        route_prefix: /
        import_path: zhupi.distributed.serving:build
        args:
          tasks: [correct, complexity]
          max_batch: 128
          portion_characters: 4000
          portions_at_once: 8
          max_pending_requests: 512
        deployments:
          - name: ingress
            num_replicas: 2
            ray_actor_options: {num_cpus: 1}
          - name: correct
            ray_actor_options: {num_cpus: 1, num_gpus: 0.5}
            autoscaling_config: {min_replicas: 1, max_replicas: 6, target_ongoing_requests: 64}
          - name: complexity
            ray_actor_options: {num_cpus: 1, num_gpus: 0.25}
            autoscaling_config: {min_replicas: 1, max_replicas: 4, target_ongoing_requests: 64}
  rayClusterConfig:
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
