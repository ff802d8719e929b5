# The monthly forecast on a Prefect server with a process work pool:
#
#   prefect work-pool create steelcast --type process
#   prefect deploy --all
#   STEELCAST_WORKSPACE=/srv/steel prefect worker start --pool steelcast
#
# The worker needs steelcast installed, and holds the keys and alert URLs in its environment.
name: steelcast

# Read from the worker's environment at each run, so that no machine's path is recorded.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ $STEELCAST_WORKSPACE }}"

deployments:
  - name: monthly
    description: Issues each target's forecast once its newest month is published.
    entrypoint: steelcast_flows.monthly.monthly
    parameters:
      workspace: "."
    # Keep these equal to [schedule] in steelcast.toml: backtests date their origins by its days.
    schedules:
      - cron: "0 7 5,12,19,26 * *"
        timezone: UTC
    concurrency_limit:
      limit: 1
      collision_strategy: ENQUEUE
    work_pool:
      name: steelcast
      job_variables:
        env:
          PREFECT_FLOW_DEFAULT_RETRIES: "2"
          PREFECT_FLOW_DEFAULT_RETRY_DELAY_SECONDS: "1800"
          DO_NOT_TRACK: "1"
