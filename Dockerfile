FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
ENV CGO_ENABLED=0
RUN go build -trimpath -ldflags="-s -w ${VERSION:+-X main.version=$VERSION}" -o /image/usr/local/bin/stargazer ./cmd/stargazer \
 && packaging/notices >/image/THIRD-PARTY-NOTICES.txt
# The final image has no shell, so its whole tree is laid out here.
RUN install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
 && install -d -m 1777 /image/tmp \
 && install -d -m 700 /owned/data /owned/cache

FROM scratch
COPY --from=build /image/ /
COPY --from=build --chown=65532:65532 /owned/ /
USER 65532:65532
# The cache is outside the volume, so that a copy of the data never holds the day key.
ENV PATH=/usr/local/bin \
    STARGAZER_DATA=/data \
    STARGAZER_LISTEN=:8080 \
    XDG_CACHE_HOME=/cache
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["stargazer"]
CMD ["serve"]
