x-defaults: &defaults
  restart: unless-stopped

services:
  web:
    <<: *defaults
    build: .
    ports:
      - 8080:8080
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock
  database:
    <<: *defaults
    image: postgres:16.4
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  database:
