# The server behind Caddy, which gets and renews the certificate. See docs/server.md.
name: mlp-grader

services:
  grader:
    build:
      context: ..
      dockerfile: docker/server.Dockerfile
    # For an assignment of your own, mount its folder below and name it here.
    command: [serve, mlp, --out, /data/class, --host, 0.0.0.0, --port, "8000"]
    environment:
      GRADER_PUBLIC_URL: https://${GRADER_DOMAIN:?set it to the name of this host}
      GRADER_STAFF_PASSWORD: ${GRADER_STAFF_PASSWORD:?set a password for staff}
      GRADER_HOOK_SECRET: ${GRADER_HOOK_SECRET:-}
      GRADER_RESULT_URL: ${GRADER_RESULT_URL:-}
      # No port is published, so only the proxy can say whom a request is from.
      FORWARDED_ALLOW_IPS: "*"
    volumes:
      - data:/data
      # Whoever holds this socket is root on the host: give the server a machine of its own.
      - /var/run/docker.sock:/var/run/docker.sock
    group_add: ["${DOCKER_GID:?set it to the group id of /var/run/docker.sock}"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    restart: unless-stopped
    stop_grace_period: 60s

  proxy:
    image: caddy:2
    command: [caddy, reverse-proxy, --from, "${GRADER_DOMAIN}", --to, "grader:8000"]
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
    restart: unless-stopped

volumes:
  data:
  certificates:
