services:
  handloop:
    build:
      context: .
      dockerfile: deploy/Dockerfile
    # A published port cannot reach the container's own loopback, so the server listens on all of
    # the container's addresses, and the port is published on the host's loopback alone.
    environment:
      HANDLOOP_LISTEN: 0.0.0.0:50051
      HANDLOOP_INSECURE: "true"
    ports:
      - 127.0.0.1:50051:50051
    volumes:
      - cache:/var/cache/handloop
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  cache:
