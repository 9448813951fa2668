# Belay for a team on one host: one server, PostgreSQL, and a container for each task.
# docs/kubernetes.md says what to put in .env.
name: belay

services:
  belay:
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [serve, --listen, ":7420", --url, "${BELAY_URL:?set it in .env to the address that users reach Belay at}"]
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      postgres: {condition: service_healthy}
    ports: ["127.0.0.1:7420:7420"] # for your proxy, which adds HTTPS
    env_file:
      - {path: keys.env, required: false} # providers' keys, and the secrets of sign-in and chat
    environment:
      BELAY_TOKEN: ${BELAY_TOKEN:?set it in .env to what `openssl rand -hex 32` prints}
      BELAY_DATABASE_URL: postgres://belay@postgres/belay?sslmode=disable
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env to what `openssl rand -hex 32` prints}
      BELAY_SANDBOX: docker
    # Whoever has this socket is root on the host. Belay has it, and no sandbox does.
    group_add: ["${DOCKER_GID:?set it in .env to what `stat -c %g /var/run/docker.sock` prints}"]
    volumes:
      - belay:/belay
      - /var/run/docker.sock:/var/run/docker.sock
    networks: [default, database]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    healthcheck:
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:7420/healthz"]
      interval: 10s

  postgres:
    image: docker.io/library/postgres:17
    restart: unless-stopped
    environment: {POSTGRES_USER: belay, POSTGRES_PASSWORD: *password}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, belay]
      interval: 2s
      retries: 30

networks:
  database: {internal: true}

volumes:
  belay:
  postgres:
