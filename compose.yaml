# PostgreSQL, the observatory and any number of nodes; docs/scaling.md explains.

x-privobs: &privobs
  image: ${PRIVOBS_IMAGE:-privobs}
  restart: unless-stopped
  stop_grace_period: 45s
  shm_size: 1g
  depends_on:
    database:
      condition: service_healthy
  environment:
    PRIVOBS_DATABASE_URL: postgresql://privobs@database/privobs
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose one, in the file .env}
    PRIVOBS_NODE_PASSWORD: ${PRIVOBS_NODE_PASSWORD:?choose one, in the file .env}
    PRIVOBS_IMAGE: ${PRIVOBS_IMAGE:-privobs}
    PRIVOBS_LOCATION: ${PRIVOBS_LOCATION:-}

services:
  database:
    image: postgres:17-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: privobs
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one, in the file .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, privobs]
      interval: 5s
      retries: 20

  observatory:
    <<: *privobs
    command: [privobs, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data

  node:
    <<: *privobs
    command:
      - sh
      - -c
      - exec privobs node --bind 0.0.0.0 --join "http://$$(hostname -i | cut -d ' ' -f 1):6800"
    volumes:
      - data:/data
      - /data/nodes  # each node's own queue and eggs

volumes:
  database:
  data:
