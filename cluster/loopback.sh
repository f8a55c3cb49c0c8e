# Source this in each shell that starts or uses a Ray on your own machines. docs/ray.md has the steps.
export RAY_AUTH_MODE=token
# No usage reports, and no calls to Prometheus.
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled: RAY_DATA_USAGE_DISABLED=1
export RAY_PROMETHEUS_HOST=disabled:
# Without this file, Ray asks three clouds' metadata services where it runs.
[ -e ~/ray_bootstrap_config.yaml ] || echo {} > ~/ray_bootstrap_config.yaml
# Loopback only. In spite of its name, Ray obeys the first on Linux too.
export RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 GLOO_SOCKET_IFNAME=lo NCCL_SOCKET_IFNAME=lo
