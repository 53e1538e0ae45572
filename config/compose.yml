# The App with Postgres. Write config/.env as docs/how-to/app.md shows, then start one of the two profiles:
#
#   docker compose -f config/compose.yml --profile standard up -d
#   docker compose -f config/compose.yml --profile sandbox up -d
name: autoresearch

x-app: &app
  build: ..
  # Once the App has credentials, this flag does nothing.
  command: ["--setup", "${AUTORESEARCH_PUBLIC_URL:?Set it in config/.env}"]
  env_file: .env
  environment:
    AUTORESEARCH_DATABASE_URL: postgresql://autoresearch:${AUTORESEARCH_DATABASE_PASSWORD}@postgres/autoresearch
  # For a proxy on this machine, which adds TLS.
  ports: ["127.0.0.1:8080:8080"]
  volumes: ["data:/data"]
  depends_on:
    postgres:
      condition: service_healthy
  cap_drop: [ALL]
  restart: unless-stopped
  # Longer than the server takes to drain.
  stop_grace_period: 40s

services:
  app:
    <<: *app
    profiles: [standard]
    security_opt: ["no-new-privileges:true"]

  # For running repositories' tests. Docker's defaults forbid the namespaces and the /proc that bubblewrap needs.
  app-with-sandbox:
    <<: *app
    profiles: [sandbox]
    security_opt: ["no-new-privileges:true", seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    # slirp4netns connects the sandbox to package registries through it.
    devices: [/dev/net/tun]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: autoresearch
      POSTGRES_PASSWORD: ${AUTORESEARCH_DATABASE_PASSWORD:?Set it in config/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that first creates the database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=autoresearch]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  postgres:
