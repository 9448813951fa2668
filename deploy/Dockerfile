# Belay's own image, for API replicas and workers. Build it from the top of the source:
#   docker build --file deploy/Dockerfile --tag belay .
FROM docker.io/library/node:24-bookworm-slim AS node

FROM docker.io/library/golang:1.26-bookworm AS build
# The workbench is built with npm, from types that the program prints.
COPY --from=node /usr/local /usr/local
ENV GOTOOLCHAIN=auto
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build-cluster

FROM docker.io/library/debian:bookworm-slim
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ca-certificates curl git tzdata \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 1000 --home-dir /belay --create-home belay \
 && install --directory --owner belay --group belay /belay/data
COPY --from=build /source/bin/belay-cluster /source/bin/belay-pod /usr/local/bin/
USER 1000:1000
ENV BELAY_HOME=/belay
WORKDIR /belay
EXPOSE 7420
ENTRYPOINT ["belay-cluster"]
CMD ["serve", "--listen", ":7420"]
