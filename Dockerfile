FROM python:3.11-slim-bookworm

# llama.cpp's binding needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

# The libraries come first, around an empty package, so that a change to the code does not install them again.
WORKDIR /opt/circle
COPY pyproject.toml constraints.txt LICENSE ./
COPY scripts/install scripts/
RUN mkdir bot && touch bot/__init__.py README.md && PIP_NO_CACHE_DIR=1 scripts/install

COPY analysis analysis
COPY bot bot
COPY personas personas
COPY storage storage
# A new volume takes its owner and mode from the folder that it covers.
RUN chmod -R a+rX analysis bot personas storage \
    && .venv/bin/python -m compileall -q analysis bot personas storage \
    && useradd --uid 1000 --home-dir /var/lib/circle --no-create-home circle \
    && install -d -o circle -g circle -m 700 /var/lib/circle /var/cache/circle

USER 1000
ENV PATH=/opt/circle/.venv/bin:$PATH XDG_CACHE_HOME=/var/cache/circle
# config.yaml and data/ are here. The downloaded models are apart, since they need no backup.
WORKDIR /var/lib/circle
VOLUME ["/var/lib/circle", "/var/cache/circle"]
ENTRYPOINT ["circle"]
CMD ["run"]
