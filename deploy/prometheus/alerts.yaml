# Alert rules for Prometheus. They assume a scrape job called "standcall" on /metrics.
groups:
  - name: standcall
    rules:
      - alert: StandcallDown
        expr: absent(up{job="standcall"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica of Standcall answers, or its database has failed.

      - alert: StandcallHasNoLeader
        expr: sum(standcall_leading) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica is connected to chat, so nothing is sent.

      - alert: StandcallHasAProblem
        expr: max(standcall_problems) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A token, a room, the roster or the sweeps need an operator. Run `standcall status`.

      - alert: StandcallRefusesWebhooks
        expr: sum(increase(standcall_webhooks_total{status="503"}[10m])) > 0
        labels: { severity: critical }
        annotations:
          summary: Webhooks cannot be stored. Check the database and its disk.

      - alert: StandcallIsBehind
        expr: max(standcall_jobs_due{queue=~"urgent|deliver"}) > 100
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Work is due and is not being started.

      - alert: StandcallIsPaused
        expr: max(standcall_paused) == 1
        for: 4h
        labels: { severity: warning }
        annotations:
          summary: Sending has been paused for hours. Run `standcall resume`.

      - alert: ReviewersAreNotBeingTold
        expr: max(standcall_findings{kind="holder_not_told"}) > 0
        for: 4h
        labels: { severity: warning }
        annotations:
          summary: Somebody holds a review and has not heard. The audit page lists each fix.
