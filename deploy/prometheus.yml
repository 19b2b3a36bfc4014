# Scrape each replica at its own address, not through the load balancer.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: counterflow
    authorization:
      credentials_file: counterflow.key # the secret of a key with the role `read`
    static_configs:
      - targets: ["127.0.0.1:8000"]
