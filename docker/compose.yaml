# One suggestion service on loopback, confined as it would be in a cluster:
#
#   ALGORITHM=tpe docker compose -f docker/compose.yaml up --build
#
# The project is named after the algorithm, so several can run at once on different values of PORT.
name: dowser-${ALGORITHM:-tpe}

services:
  suggestion:
    image: dowser-${ALGORITHM:-tpe}:local
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        ALGORITHM: ${ALGORITHM:-tpe}
    # Katib's protocol has no authentication, so the port stays off the network.
    ports:
      - "127.0.0.1:${PORT:-6789}:6789"
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 512m
    healthcheck:
      test: [CMD, /bin/grpc_health_probe, "-addr=:6789", -service=manager.v1beta1.Suggestion]
      interval: 10s
      timeout: 3s
      start_period: 5s
