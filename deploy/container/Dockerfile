# From the project's root: docker build -f deploy/container/Dockerfile -t abibot .
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
# The repository on GitHub that publishes this build, as OWNER/NAME.
ARG ABIBOT_REPOSITORY=""
RUN ./dev package

# With `--target packages --output dist`, this makes the packages on any machine that has Docker.
FROM scratch AS packages
COPY --from=build /src/build/abibot_*.deb /src/build/abibot-*.tar.gz /src/build/abibot-*.whl /

FROM debian:12-slim
RUN --mount=from=packages,target=/packages \
    apt-get update \
 && apt-get install --yes --no-install-recommends /packages/abibot_*.deb \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --home-dir /var/lib/abibot --shell /usr/sbin/nologin abibot \
 && install -d -o abibot -g abibot -m 0700 /var/lib/abibot
USER 10001:10001
VOLUME /var/lib/abibot
EXPOSE 8080
ENTRYPOINT ["abibot"]
CMD ["serve", "--listen", "0.0.0.0:8080", "--state", "/var/lib/abibot"]
