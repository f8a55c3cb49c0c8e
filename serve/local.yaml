# Every task on one machine with two cores.
#   serve run serve/local.yaml
# That starts a Ray with Ray's own defaults, which are not private: see docs/serving.md.
proxy_location: HeadOnly
http_options:
  # A Serve config's default is every interface.
  host: 127.0.0.1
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
      max_batch: 64
      max_pending_requests: 128
