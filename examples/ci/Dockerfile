# The image that the recipes run in. From the project's root: docker build --file examples/ci/Dockerfile --tag NAME .
FROM rust:1.95-bookworm AS build
COPY Cargo.toml Cargo.lock /source/
COPY crates /source/crates
RUN cargo install --locked --path /source/crates/bunraku --root /usr/local

FROM debian:12
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git openssh-client r10k ruby \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /usr/local/bin/bunraku /usr/local/bin/
