# A cluster on one machine, to try things out. See README.md beside this file.
name: sneq

x-sneq: &sneq
  image: ${SNEQ_IMAGE:-sneq}
  environment:
    SNEQ_NATS: nats://nats:4222
    SNEQ_STORE: s3://sneq/store
    AWS_ENDPOINT_URL: http://minio:9000
    AWS_REGION: us-east-1
    AWS_ACCESS_KEY_ID: sneq
    AWS_SECRET_ACCESS_KEY: &password ${S3_PASSWORD:-for-the-demo-only}
  depends_on:
    nats: {condition: service_healthy}
    minio: {condition: service_healthy}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  nats:
    image: ${NATS_IMAGE:-nats:2.15-alpine}
    command: [--jetstream, --http_port, "8222"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz"]
      interval: 2s
      retries: 30

  minio:
    image: ${MINIO_IMAGE:-minio/minio:RELEASE.2025-01-20T14-49-07Z}
    # MinIO takes a folder that it finds for a bucket.
    entrypoint: [sh, -c, mkdir -p /data/sneq && exec minio server /data]
    environment:
      MINIO_ROOT_USER: sneq
      MINIO_ROOT_PASSWORD: *password
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    ports: ["127.0.0.1:9000:9000"]
    volumes: ["s3:/data"]
    healthcheck:
      test: [CMD, mc, ready, local]
      interval: 2s
      retries: 30

  worker:
    <<: *sneq
    command: [worker]
    deploy:
      replicas: 2
    restart: unless-stopped
    stop_grace_period: 30s

  job:
    <<: *sneq
    command: [embed, --config, /job.yaml]
    volumes: ["./job.yaml:/job.yaml:ro"]

volumes:
  s3:
