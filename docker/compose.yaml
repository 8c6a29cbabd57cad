# The whole stack on one machine. See docs/cluster.md.
name: newsweave

x-newsweave: &newsweave
  image: newsweave:dev
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  environment:
    NEWSWEAVE_API_KEYS: ${NEWSWEAVE_API_KEYS:?write a key as OWNER:admin:SECRET}
    NEWSWEAVE_DATABASE_URL: postgresql://newsweave:${POSTGRES_PASSWORD:?choose a password}@postgres/newsweave
    NEWSWEAVE_DATABASE_POOL_SIZE: "4"
    NEWSWEAVE_KAFKA_SERVERS: kafka:9092
    NEWSWEAVE_QDRANT_URL: http://qdrant:6333
    NEWSWEAVE_LLM_ENABLED: ${NEWSWEAVE_LLM_ENABLED:-false}
    NEWSWEAVE_LLM_URL: ${NEWSWEAVE_LLM_URL:-http://tgi:80}
    NEWSWEAVE_LLM_MODEL: &llm ${NEWSWEAVE_LLM_MODEL:-HuggingFaceTB/SmolLM2-1.7B-Instruct}

x-service: &service
  <<: *newsweave
  restart: unless-stopped
  stop_grace_period: 40s
  volumes: [models:/models]
  depends_on:
    migrate: {condition: service_completed_successfully}

services:
  migrate:
    <<: *newsweave
    command: [migrate]
    depends_on: [postgres, kafka, qdrant]

  ingest: {<<: *service, command: [run, ingest]}
  themes: {<<: *service, command: [run, themes]}
  embedding: {<<: *service, command: [run, embedding]}
  relations: {<<: *service, command: [run, relations]}
  profiles: {<<: *service, command: [run, profiles]}
  ranking: {<<: *service, command: [run, ranking]}
  narratives: {<<: *service, command: [run, narratives]}
  delivery: {<<: *service, command: [run, delivery]}
  trainer: {<<: *service, command: [run, trainer]}
  relay: {<<: *service, command: [run, relay]}

  gateway-config:
    <<: *newsweave
    command: [gateway-config, /gateway, "--listen=0.0.0.0:8000"]
    volumes: [gateway:/gateway]

  gateway:
    image: nginxinc/nginx-unprivileged:1.28-alpine
    entrypoint: [nginx, -e, stderr, -c, /gateway/nginx.conf]
    user: "10001:10001"
    restart: unless-stopped
    ports: ["127.0.0.1:8000:8000"]
    volumes: [gateway:/gateway]
    # nginx looks the services up as it starts, so it restarts with them.
    depends_on:
      gateway-config: {condition: service_completed_successfully}
      relay: &followed {condition: service_started, restart: true}
      ingest: *followed
      themes: *followed
      embedding: *followed
      relations: *followed
      profiles: *followed
      ranking: *followed
      narratives: *followed
      delivery: *followed
      trainer: *followed

  postgres:
    image: postgres:17
    command: [--max_connections=300]
    restart: unless-stopped
    environment:
      POSTGRES_USER: newsweave
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]

  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: "broker,controller"
      KAFKA_LISTENERS: "PLAINTEXT://:9092,CONTROLLER://localhost:9093"
      KAFKA_ADVERTISED_LISTENERS: "PLAINTEXT://kafka:9092"
      KAFKA_CONTROLLER_LISTENER_NAMES: "CONTROLLER"
      KAFKA_CONTROLLER_QUORUM_VOTERS: "1@localhost:9093"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: "/var/lib/kafka/data/log"
    volumes: [kafka:/var/lib/kafka/data]

  qdrant:
    image: qdrant/qdrant:v1.16.2
    restart: unless-stopped
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: [qdrant:/qdrant/storage]

  tgi:
    profiles: [gpu]
    image: ghcr.io/huggingface/text-generation-inference:3.3.6
    command: [--usage-stats=off]
    restart: unless-stopped
    shm_size: 1g
    environment:
      MODEL_ID: *llm
    volumes: [tgi:/data]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

volumes: {models: {}, gateway: {}, postgres: {}, kafka: {}, qdrant: {}, tgi: {}}
