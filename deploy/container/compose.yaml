# One machine with SQLite. Put the certificate in tls/tls.crt and tls/tls.key, and the secrets in .env.
name: abibot

services:
  abibot:
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
    image: abibot
    command: [serve, --listen, "127.0.0.1:8080", --state, /var/lib/abibot]
    # Sharing the proxy's loopback leaves no other way in.
    network_mode: service:proxy
    depends_on:
      proxy: {condition: service_started, restart: true}
    environment:
      ABIBOT_WEBHOOK_SECRET: ${ABIBOT_WEBHOOK_SECRET:?set it to the secret of the webhook}
      ABIBOT_TOKEN: ${ABIBOT_TOKEN:-}
      ABIBOT_APP_ID: ${ABIBOT_APP_ID:-}
      ABIBOT_APP_KEY: ${ABIBOT_APP_KEY:-}
    volumes:
      - state:/var/lib/abibot
      - /tmp
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s
    restart: unless-stopped

  proxy:
    image: nginx:stable
    ports: ["443:8443"]
    volumes:
      - ../nginx/abibot.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/abibot/tls:ro
    read_only: true
    tmpfs: [/run, /var/cache/nginx]
    cap_drop: [ALL]
    cap_add: [CHOWN, DAC_OVERRIDE, SETGID, SETUID]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  state:
