# The production stack. docs/deployment.md says how to start it.
name: dejalog

x-dejalog: &dejalog
  build: .
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    DATABASE_URL: postgresql://dejalog:${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD in .env}@postgres/dejalog
    CELERY_BROKER_URL: redis://valkey/0
  volumes:
    - data:/data
  depends_on:
    migrate: { condition: service_completed_successfully }
    valkey: { condition: service_healthy }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 1gb # Docker's 64 MB is too little for parallel queries and index builds.
    environment:
      POSTGRES_USER: dejalog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that runs during first-time set-up listens on a socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=dejalog]
      interval: 5s
      retries: 12

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    # Nothing to persist: the database records pending work.
    command: [valkey-server, --save, ""]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 5s

  migrate:
    <<: *dejalog
    restart: "no"
    command: dejalog setup
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *dejalog
    # A search is sent in the address, and a Chinese character takes nine bytes there.
    command: >-
      gunicorn kb.site.wsgi --bind 0.0.0.0:8000 --workers 2 --threads 8
      --limit-request-line 0 --limit-request-field_size 262144
    ports:
      - ${DEJALOG_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *dejalog
    command: celery --app kb.site.celery worker --queues celery --concurrency 2
    healthcheck: &worker-answers
      test: [CMD-SHELL, "celery --app kb.site.celery inspect ping --timeout 10 --destination celery@$$(hostname)"]
      interval: 60s
      timeout: 30s
      start_period: 30s

  slow-worker:
    <<: *dejalog
    command: celery --app kb.site.celery worker --queues slow --concurrency 2
    healthcheck: *worker-answers

  beat:
    <<: *dejalog
    command: celery --app kb.site.celery beat --schedule beat-schedule
    healthcheck:
      # Beat saves its schedule every three minutes.
      test: [CMD-SHELL, "find . -maxdepth 1 -name 'beat-schedule*' -mmin -10 | grep -q ."]
      interval: 60s
      start_period: 30s

volumes:
  data:
  postgres:
