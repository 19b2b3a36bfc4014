# For `promtool test rules`: a healthy service raises no alert, and each fault raises its own.
rule_files: [../../deploy/alerts.yml]
evaluation_interval: 1m

tests:
  - name: healthy
    interval: 1m
    input_series:
      - {series: 'up{job="counterflow"}', values: 1x200}
      - {series: counterflow_database_up, values: 1x200}
      - {series: counterflow_audit_failures_total, values: 3x200}
      - {series: 'counterflow_requests_total{status="200"}', values: 0+1000x200}
      - {series: 'counterflow_requests_total{status="503"}', values: 0+1x200}
      - {series: 'counterflow_request_seconds_bucket{route="/predict",le="0.01"}', values: 0+1000x200}
      - {series: 'counterflow_request_seconds_bucket{route="/predict",le="1.0"}', values: 0+1001x200}
      - {series: 'counterflow_request_seconds_bucket{route="/predict",le="+Inf"}', values: 0+1001x200}
      - {series: counterflow_bundles_refused, values: 0x200}
      - {series: 'counterflow_stale_cases{model="m"}', values: 0x180 500x10 0x10}
      - {series: 'counterflow_live_coverage{model="m",group="undesired"}', values: 0.5x200}
      - {series: 'counterflow_live_coverage_predictions{model="m",group="undesired"}', values: 10x200}
      - {series: 'counterflow_decisions_total{model="m",decision="on_track"}', values: 0+400x200}
      - {series: 'counterflow_decisions_total{model="m",decision="abstain"}', values: 0+600x200}
      - {series: 'counterflow_unknown_activities_total{model="m"}', values: 0+10x200}
      - {series: 'counterflow_model_age_seconds{model="m",version="b"}', values: 86400x200}
      # A gap that chance explains, one among young cases, and one of a version that is no longer served.
      - {series: 'counterflow_live_predicted_rate{model="m",version="b",period="mature"}', values: 0.3x200}
      - {series: 'counterflow_live_actual_rate{model="m",version="b",period="mature"}', values: 0.42x200}
      - {series: 'counterflow_live_judged_cases{model="m",version="b",period="mature"}', values: 120x200}
      - {series: 'counterflow_live_predicted_rate{model="m",version="b",period="recent"}', values: 0.3x200}
      - {series: 'counterflow_live_actual_rate{model="m",version="b",period="recent"}', values: 0.1x200}
      - {series: 'counterflow_live_judged_cases{model="m",version="b",period="recent"}', values: 5000x200}
      - {series: 'counterflow_live_predicted_rate{model="m",version="a",period="mature"}', values: 0.3x200}
      - {series: 'counterflow_live_actual_rate{model="m",version="a",period="mature"}', values: 0.6x200}
      - {series: 'counterflow_live_judged_cases{model="m",version="a",period="mature"}', values: 5000x200}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 200m, exp_samples: []}

  - name: everything is wrong
    interval: 1m
    input_series:
      - {series: 'up{job="counterflow"}', values: 0x200}
      - {series: counterflow_database_up, values: 0x200}
      - {series: counterflow_audit_failures_total, values: 0+1x200}
      - {series: 'counterflow_requests_total{status="200"}', values: 0+1000x200}
      - {series: 'counterflow_requests_total{status="503"}', values: 0+50x200}
      - {series: 'counterflow_request_seconds_bucket{route="/predict",le="0.01"}', values: 0+500x200}
      - {series: 'counterflow_request_seconds_bucket{route="/predict",le="1.0"}', values: 0+1000x200}
      - {series: 'counterflow_request_seconds_bucket{route="/predict",le="+Inf"}', values: 0+1000x200}
      - {series: counterflow_bundles_refused, values: 1x200}
      - {series: 'counterflow_stale_cases{model="m"}', values: 500x200}
      - {series: 'counterflow_live_coverage{model="m",group="undesired"}', values: 0.8x200}
      - {series: 'counterflow_live_coverage_predictions{model="m",group="undesired"}', values: 500x200}
      - {series: 'counterflow_decisions_total{model="m",decision="on_track"}', values: 0+400x200}
      - {series: 'counterflow_decisions_total{model="m",decision="abstain"}', values: 0+10x130 1300+900x70}
      - {series: 'counterflow_unknown_activities_total{model="m"}', values: 0+200x200}
      - {series: 'counterflow_model_age_seconds{model="m",version="b"}', values: 9000000x200}
      - {series: 'counterflow_live_predicted_rate{model="m",version="b",period="mature"}', values: 0.05x200}
      - {series: 'counterflow_live_actual_rate{model="m",version="b",period="mature"}', values: 0.11x200}
      - {series: 'counterflow_live_judged_cases{model="m",version="b",period="mature"}', values: 2000x200}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 200m
        exp_samples: [{labels: "{}", value: 12}]
