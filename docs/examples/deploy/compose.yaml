# Untested: no container engine has run this file. The first steps are in docs/operating.md.
name: hearthgate

services:
  hearthgate:
    build: { context: ../../.., dockerfile: docs/examples/deploy/Dockerfile }
    depends_on: [mosquitto]
    restart: unless-stopped
    init: true
    stop_grace_period: 30s
    ports: ["8470:8470"]
    volumes: ["home:/hearthgate"]
    environment:
      MQTT_PASSWORD: ${MQTT_PASSWORD:?Write it in a file named .env in this folder}
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  mosquitto:
    image: eclipse-mosquitto:2
    restart: unless-stopped
    ports: ["1883:1883"]
    volumes:
      - ./mosquitto.conf:/mosquitto/config/mosquitto.conf:ro
      - broker:/mosquitto/data

volumes:
  home:
  broker:
