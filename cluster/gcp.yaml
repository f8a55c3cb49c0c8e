# ray up cluster/gcp.yaml. docs/ray.md says what to put for each YOUR_ name.
cluster_name: zhupi
auth_mode: token
max_workers: 14
upscaling_speed: 4.0
idle_timeout_minutes: 5

docker:
  image: YOUR_REGISTRY/zhupi:latest
  container_name: zhupi
  pull_before_run: true
  run_options: [--ulimit nofile=65536:65536]
  # The image asks for every GPU. The head and the CPU workers have none to give.
  head_run_options: &no_gpu [--env NVIDIA_VISIBLE_DEVICES=void]

auth:
  ssh_user: ubuntu

provider:
  type: gcp
  region: us-central1
  availability_zone: us-central1-a
  project_id: YOUR_PROJECT

head_node_type: head
available_node_types:
  # It reads and writes the files, and offers no CPU to the models.
  head:
    max_workers: 0
    resources: {CPU: 0}
    node_config:
      machineType: n2-standard-4
      <<: &node
        disks:
          - boot: true
            autoDelete: true
            type: PERSISTENT
            initializeParams:
              diskSizeGb: 200
              # The zone is the `availability_zone` above.
              diskType: zones/us-central1-a/diskTypes/pd-balanced
              sourceImage: YOUR_MACHINE_IMAGE
        # `ray up` makes this account, which may use the project's buckets.
        serviceAccounts:
          - email: ray-autoscaler-sa-v1@YOUR_PROJECT.iam.gserviceaccount.com
            scopes: ["https://www.googleapis.com/auth/cloud-platform"]
  cpu:
    min_workers: 0
    max_workers: 10
    resources: {CPU: 8}
    docker: {worker_run_options: *no_gpu}
    node_config:
      machineType: n2-standard-8
      scheduling: &spot
        - {provisioningModel: SPOT, instanceTerminationAction: DELETE, onHostMaintenance: TERMINATE}
      <<: *node
  # YOUR_MACHINE_IMAGE needs NVIDIA's container toolkit, and its driver 580 or later.
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 8, GPU: 1}
    node_config:
      # This machine type comes with one L4.
      machineType: g2-standard-8
      scheduling: *spot
      <<: *node

# The image has everything.
setup_commands: []
head_setup_commands: []
worker_setup_commands: []

# The dashboard listens on loopback: `ray dashboard` reaches it through SSH.
head_start_ray_commands:
  - ray stop
  - >-
    ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
