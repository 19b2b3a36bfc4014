# The demo on Postgres. The key and the password are for development, so the port is published on loopback only.
services:
  counterflow:
    build: .
    command: demo
    environment:
      COUNTERFLOW_API_KEYS: ${COUNTERFLOW_API_KEYS:-developer:admin:development-key}
      COUNTERFLOW_DATABASE_URL: postgresql://counterflow:${POSTGRES_PASSWORD:-development}@postgres/counterflow
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy
    init: true
    # Longer than the longest /explain, so that shutdown can drain.
    stop_grace_period: 70s

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: counterflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-development}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it initialises, Postgres answers on its socket alone.
      test: pg_isready --host 127.0.0.1 --username counterflow
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
