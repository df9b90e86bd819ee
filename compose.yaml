# Circle beside Ollama. See docs/installing.md.
name: circle

services:
  circle:
    build: .
    init: true
    restart: unless-stopped
    # With no platform set up, the circle waits in its terminal: `docker compose attach circle`.
    stdin_open: true
    tty: true
    env_file:
      - path: .env
        required: false
    environment:
      OLLAMA_HOST: http://ollama:11434
    volumes:
      - data:/var/lib/circle
      - cache:/var/cache/circle
    depends_on:
      ollama:
        condition: service_healthy

  # No port is published: Ollama has no password.
  ollama:
    image: ollama/ollama
    restart: unless-stopped
    # With an NVIDIA card and its container toolkit, add:  gpus: all
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      test: [CMD, ollama, list]
      interval: 10s
      start_period: 1m

volumes:
  data:
  cache:
  ollama:
