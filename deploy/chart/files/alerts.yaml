groups:
  - name: belay
    rules:
      - alert: BelayProcessDown
        expr: up{job="belay"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer, or refuses the token for its metrics."}
      - alert: BelayHasNoLeader
        expr: absent(belay_tasks)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: No process starts tasks. Look at PostgreSQL.}
      - alert: BelayTasksDoNotStart
        expr: sum(belay_tasks{state="queued"}) > 0 and sum(belay_tasks{state="running"}) == 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: Tasks are queued and none runs. Look at the workers and at Temporal.}
      - alert: BelayTasksWait
        expr: sum(belay_tasks{state="queued"}) > sum(belay_tasks{state="running"})
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "More tasks wait than run. Add workers, or look at users' quotas."}
      - alert: BelayTasksAreBlocked
        expr: >-
          sum(increase(belay_task_duration_seconds_count{state="blocked"}[30m])) > 5
          and sum(increase(belay_task_duration_seconds_count{state="blocked"}[30m])) > sum(increase(belay_task_duration_seconds_count[30m])) / 4
        labels: {severity: warning}
        annotations: {summary: Over a quarter of the tasks stop as blocked. Look at the model providers and at the sandboxes' events.}
      - alert: BelayRequestsFail
        expr: sum(rate(belay_http_requests_total{status=~"5.."}[5m])) > sum(rate(belay_http_requests_total[5m])) / 20
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Over 5% of the requests end in a server error.}
      - alert: BelayDeliveriesWait
        expr: max by (kind) (belay_ledger_oldest_seconds) > 1800
        labels: {severity: warning}
        annotations: {summary: "A delivery by {{ $labels.kind }} has waited for half an hour."}
