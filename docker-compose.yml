# Put POSTGRES_PASSWORD, and any variable from docs/deployment.md, in a file named .env beside this one.

x-askai: &askai
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://askai:${POSTGRES_PASSWORD:?put one in .env, from `openssl rand -hex 24`}@postgres/askai
    REDIS_URL: redis://redis
    OLLAMA_BASE_URL: ${OLLAMA_BASE_URL:-http://host.docker.internal:11434} # In a container, 127.0.0.1 is the container.
  extra_hosts:
    - host.docker.internal:host-gateway # Docker Desktop has this name by itself; Linux does not.
  volumes:
    - data:/data # The secret key, which every process must share, and the models.
    - ${ASKAI_CONTENT:-./docs}:/content:ro
  depends_on:
    postgres:
      condition: service_healthy

services:
  web:
    <<: *askai
    command: askai web --host 0.0.0.0
    ports:
      - 127.0.0.1:4321:4321 # For a proxy on this machine.
    stop_grace_period: 135s # Open streams get 125 s to finish.
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:4321/healthz')"]
      interval: 15s
      start_period: 60s

  worker:
    <<: *askai
    command: askai worker quick

  slow-worker:
    <<: *askai
    command: askai worker slow

  beat:
    <<: *askai
    command: askai beat

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 512mb
    command: postgres -c max_connections=200 -c jit=off -c log_error_verbosity=terse -c log_min_error_statement=panic
    environment:
      POSTGRES_USER: askai
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in .env, from `openssl rand -hex 24`}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=askai]
      interval: 5s

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""] # All work waits in Postgres, so Redis has nothing to keep.
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 15s

volumes:
  data:
  postgres:
