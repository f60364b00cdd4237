name: standcall

services:
  standcall:
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    ports:
      # For a proxy on this host, which adds TLS.
      - "127.0.0.1:8080:8080"
    environment:
      DATABASE_URL: postgres://standcall:${POSTGRES_PASSWORD:?set it in .env}@postgres/standcall
      STANDCALL_ADMIN_TOKEN: ${STANDCALL_ADMIN_TOKEN:?set it in .env}
      GITHUB_PRIVATE_KEY: ${GITHUB_PRIVATE_KEY:?set it in .env}
      GITHUB_WEBHOOK_SECRET: ${GITHUB_WEBHOOK_SECRET:?set it in .env}
      MATRIX_TOKEN: ${MATRIX_TOKEN:-}
      DISCORD_TOKEN: ${DISCORD_TOKEN:-}
    volumes:
      # The folder and not its files, so that the container sees a roster that an editor has replaced.
      - ./config:/etc/standcall:ro
      - data:/var/lib/standcall
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 45s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: standcall
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=standcall]
      interval: 5s
      retries: 12

volumes:
  data:
  postgres:
