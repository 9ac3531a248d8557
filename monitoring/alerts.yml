# Prometheus alert rules for Lookalike. LookalikeDown expects the scrape job to be named "lookalike".
groups:
  - name: lookalike
    rules:
      - alert: LookalikeDown
        expr: up{job="lookalike"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          description: If the sidecar is down, every request through it fails. Clients can be pointed back at the cluster.

      - alert: LookalikeErrors
        expr: |
          sum by (instance, kind) (rate(lookalike_requests_total{outcome="error", kind!="background_image"}[5m]))
            / sum by (instance, kind) (rate(lookalike_requests_total[5m])) > 0.02
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.kind }} requests end in 5xx or 429"
          description: If passed_through requests fail too, look at the cluster first.

      - alert: LookalikeModelNotReady
        expr: lookalike_model_state{state="ready"} == 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "The model {{ $labels.model }} on {{ $labels.instance }} is not running"
          description: Searches by photo fail and new products wait. GET /_lookalike/health has the reason.

      - alert: LookalikeDegraded
        expr: lookalike_degraded{part=~"cluster|disk"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has trouble with its {{ $labels.part }}"
          description: A node does not answer, or the data folder's disk is nearly full. GET /_lookalike/health has the reason.

      - alert: LookalikeOutOfStep
        expr: lookalike_fleet_in_step == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot use the state index"
          description: Such a follower refuses writes to covered indices, and such a primary admin changes. Its log has the reason.

      - alert: LookalikeSlowSearches
        expr: |
          histogram_quantile(0.95, sum by (instance, kind, le) (
            rate(lookalike_request_duration_seconds_bucket{kind=~"photo_search|vector_search"}[5m]))) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "p95 of {{ $labels.kind }} is {{ $value | humanizeDuration }}"
          description: The dashboard's time by stage shows where it goes.

      - alert: LookalikeSearchesQueue
        expr: avg_over_time(lookalike_model_queue_depth{priority="search"}[5m]) > 8
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Photos are waiting for the model on {{ $labels.instance }}"
          description: Searches arrive faster than the device embeds them.

      - alert: LookalikeImagesFail
        expr: |
          sum by (instance) (increase(lookalike_images_total{source="product", outcome="failed"}[15m])) > 20
            and sum by (instance) (rate(lookalike_images_total{source="product", outcome="failed"}[15m]))
              / sum by (instance) (rate(lookalike_images_total{source="product", outcome!="cached"}[15m])) > 0.2
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Over a fifth of new product images fail
          description: lookalike status names the commonest causes and their hosts.

      - alert: LookalikePendingStuck
        expr: |
          min_over_time(lookalike_documents{state="pending"}[1h]) > 0
            and lookalike_documents{state="pending"} >= lookalike_documents{state="pending"} offset 1h
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Pending products in {{ $labels.index }} have not fallen for an hour"
          description: They cannot be found by photo. An image host may be slow, or the model too busy.

      - alert: LookalikeIndicesUnreadable
        expr: lookalike_indices_known == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The indices of {{ $labels.profile }} cannot be read"
          description: The cluster is down or slow, or refuses the sidecar's credentials. Alerts on precision and documents are blind meanwhile.

      - alert: LookalikePrecisionBelowTarget
        expr: lookalike_precision_below_target == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "The latest audit of {{ $labels.index }} fell short of its target"
          description: The sidecar withdraws a failing plan by itself, and no audit has passed since.

      - alert: LookalikeAuditOverdue
        expr: time() - lookalike_audit_timestamp_seconds > 3 * 86400
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.index }} has had no audit for three days"
          description: Audits run daily by default. Raise this limit if the profile's audits.every_hours is longer.

      - alert: LookalikeJobFailed
        expr: increase(lookalike_jobs_finished_total{outcome="failed"}[30m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "A job of type {{ $labels.type }} failed"
          description: GET /_lookalike/jobs?state=failed has the reason.

      - alert: LookalikeEventLoopSlow
        expr: nodejs_eventloop_lag_p99_seconds > 0.25 and on (instance) lookalike_build_info
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is short of CPU"
          description: Even requests that pass through are delayed.
