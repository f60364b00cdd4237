# From the repository's root: docker build --file deploy/Dockerfile --tag standcall .
# With a binary that is built already, add: --build-context build=FOLDER_THAT_HOLDS_IT

ARG BASE=docker.io/library/debian:bookworm-slim

FROM docker.io/library/rust:1.95-slim-bookworm AS build
ARG STANDCALL_COMMIT
RUN apt-get update && apt-get install -y --no-install-recommends make
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked --bin standcall \
    && cp target/release/standcall /standcall

FROM $BASE
# tzdata is for the roster's time zones, and curl for the health check.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 standcall \
    && useradd --uid 10001 --gid standcall --no-create-home --shell /usr/sbin/nologin standcall \
    && install -d -o standcall -g standcall -m 700 /var/lib/standcall
COPY --from=build /standcall /usr/local/bin/standcall
USER 10001:10001
WORKDIR /var/lib/standcall
ENV STANDCALL_CONFIG=/etc/standcall/standcall.toml STANDCALL_LOG_FORMAT=json
EXPOSE 8080
HEALTHCHECK --timeout=5s --start-period=30s CMD ["curl", "-fsS", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["standcall"]
CMD ["serve"]
