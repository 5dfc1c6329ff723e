# One image is the observatory and the node. Publish and keep the image itself: this file cannot rebuild it for ever.
FROM python:3.12-slim-bookworm AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
ENV UV_PROJECT_ENVIRONMENT=/opt/privobs UV_LINK_MODE=copy
RUN uv sync --frozen --no-dev --no-editable --no-cache

FROM python:3.12-slim-bookworm
# The browsers are part of the image, and nothing is downloaded when it starts.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates chromium-headless-shell firefox-esr fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 privobs \
    && install -d -o privobs -m 700 /data /data/nodes
COPY --from=build /opt/privobs /opt/privobs
COPY docs /usr/share/doc/privobs
ENV PATH=/opt/privobs/bin:$PATH PRIVOBS_DATA_DIR=/data PYTHONUNBUFFERED=1
USER privobs
WORKDIR /data
# tini reaps the processes that a killed browser leaves behind.
ENTRYPOINT ["tini", "--"]
CMD ["privobs", "--help"]
