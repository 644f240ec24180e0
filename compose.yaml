# Stargazer on PostgreSQL. Settings go in .env: see docs/installing.md.
name: stargazer

services:
  stargazer:
    build: .
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    env_file:
      - path: .env
        required: false
    environment:
      STARGAZER_DATABASE_URL: postgres://stargazer@postgres/stargazer?sslmode=disable
      # Outside the URL, a password needs no escaping.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose one and put it in .env}
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:8081:8081 # the private side, once it is turned on
    networks: [default, database]
    volumes:
      - data:/data
      - day-key:/cache
    read_only: true
    tmpfs:
      - /tmp:mode=1777
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging: &rotated
      driver: local

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: stargazer
      POSTGRES_PASSWORD: *password
    healthcheck:
      # Over TCP, since the server that sets up a new database has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=stargazer]
      interval: 5s
      start_period: 1m
    networks: [database]
    volumes:
      - postgres:/var/lib/postgresql/data
    logging: *rotated

networks:
  database:
    internal: true

volumes:
  postgres:
  data: # geo files
  day-key: # leave this one out of backups
