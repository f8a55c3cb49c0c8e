# Every task on a GPU cluster. At their least, the stages share two GPUs.
#   serve deploy serve/cluster.yaml
# It listens on every interface, so it starts only if the nodes' environment has ZHUPI_API_KEY.
# Put TLS in front.
proxy_location: EveryNode
http_options:
  host: 0.0.0.0
  port: 8000
logging_config:
  enable_access_log: false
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
      tasks: [correct, complexity, explain, choose]
      max_batch: 128
      batch_wait_seconds: 0.01
      portion_characters: 4000
      portions_at_once: 8
      max_pending_requests: 512
    deployments:
      - name: ingress
        num_replicas: 2
        ray_actor_options: {num_cpus: 1}
      - name: correct
        ray_actor_options: {num_cpus: 1, num_gpus: 0.5}
        autoscaling_config: {min_replicas: 1, max_replicas: 8, target_ongoing_requests: 64}
      - name: complexity
        ray_actor_options: {num_cpus: 1, num_gpus: 0.25}
        autoscaling_config: {min_replicas: 1, max_replicas: 4, target_ongoing_requests: 64}
      - name: explain-generate
        ray_actor_options: {num_cpus: 1, num_gpus: 0.5}
        autoscaling_config: {min_replicas: 1, max_replicas: 8, target_ongoing_requests: 16}
      - name: explain-rank
        ray_actor_options: {num_cpus: 1, num_gpus: 0.25}
        autoscaling_config: {min_replicas: 1, max_replicas: 4, target_ongoing_requests: 32}
      # By default this stage has no model. With `explain: {filter: true}`, give it num_gpus: 0.125.
      - name: explain-filter
        ray_actor_options: {num_cpus: 1}
        autoscaling_config: {min_replicas: 1, max_replicas: 2, target_ongoing_requests: 32}
      - name: choose
        ray_actor_options: {num_cpus: 1, num_gpus: 0.25}
        autoscaling_config: {min_replicas: 1, max_replicas: 4, target_ongoing_requests: 64}
