groups:
  - name: counterflow-service
    rules:
      - alert: CounterflowDown
        expr: up{job="counterflow"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: CounterflowDatabaseDown
        expr: counterflow_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its database, and refuses all scoring."

      - alert: CounterflowAuditFailing
        expr: sum by (instance) (increase(counterflow_audit_failures_total[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refused requests that it could not record."

      - alert: CounterflowErrors
        expr: |
          sum(rate(counterflow_requests_total{status=~"5.."}[5m]))
            / sum(rate(counterflow_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "More than 1% of requests fail or are shed."

      - alert: CounterflowSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(counterflow_request_seconds_bucket{route="/predict"}[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The 99th percentile of /predict is above 100 ms."

      - alert: CounterflowWorklistBehind
        expr: max by (model) (counterflow_stale_cases) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} of {{ $labels.model }}'s stored cases wait too long to be scored."

  - name: counterflow-models
    rules:
      - alert: CounterflowBundleRefused
        expr: counterflow_bundles_refused > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a bundle on disk that it cannot serve; its log says why."

      # For callers that ask for the default coverage of 0.9.
      - alert: CounterflowCoverageLow
        expr: |
          min by (model, group) (counterflow_live_coverage) < 0.85
            and max by (model, group) (counterflow_live_coverage_predictions) >= 200
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Under 85% of {{ $labels.model }}'s recent answers held the truth ({{ $labels.group }})."

      # Of the version that is served, and only where long cases have had time to end. Chance gets three
      # standard errors, by cases, since the predictions for one case share its outcome.
      - alert: CounterflowRateDrifting
        expr: |
          max by (model, version) (
            abs(counterflow_live_actual_rate{period="mature"} - counterflow_live_predicted_rate)
              > 0.03 + 3 * sqrt(
                counterflow_live_predicted_rate * (1 - counterflow_live_predicted_rate)
                  / (counterflow_live_judged_cases >= 100)
              )
          ) and on (model, version) counterflow_model_age_seconds
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The share of {{ $labels.model }}'s cases that end badly is {{ $value | humanizePercentage }} off its predictions."
          description: "The process has changed, or advice works: see GET /impact. Retrain on recent cases."

      - alert: CounterflowUnknownActivities
        expr: |
          sum by (model) (rate(counterflow_unknown_activities_total[1h]))
            / sum by (model) (rate(counterflow_decisions_total[1h])) > 0.05
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "More than 5% of {{ $labels.model }}'s traces hold an activity unseen in training."

      - alert: CounterflowAbstainsMore
        expr: |
          sum by (model) (rate(counterflow_decisions_total{decision="abstain"}[1h]))
            / sum by (model) (rate(counterflow_decisions_total[1h]))
          > 0.2 + sum by (model) (rate(counterflow_decisions_total{decision="abstain"}[1d] offset 1h))
            / sum by (model) (rate(counterflow_decisions_total[1d] offset 1h))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} abstains 20 points more often than over the day before."

      - alert: CounterflowModelOld
        expr: max by (model) (counterflow_model_age_seconds) > 90 * 86400
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.model }} was trained more than 90 days ago."
