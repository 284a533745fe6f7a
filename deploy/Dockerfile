# From the repository's root: docker build -f deploy/Dockerfile -t sneq .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN GOARCH=$TARGETARCH bash deploy/rootfs /rootfs

FROM scratch
COPY --from=build /rootfs /
USER 65532:65532
# The default store goes under this.
ENV XDG_CACHE_HOME=/tmp
ENTRYPOINT ["/sneq"]
