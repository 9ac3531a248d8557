# A trial on one machine. Elasticsearch has no security here, so it has no published port, and the
# sidecar's is open to this machine only.
name: lookalike

services:
  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:9.2.0
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      test:
        [
          CMD,
          curl,
          --silent,
          --fail,
          "http://localhost:9200/_cluster/health?wait_for_status=yellow",
        ]
      interval: 5s
      retries: 60

  lookalike:
    build: .
    init: true
    environment:
      LOOKALIKE_UPSTREAM: http://elasticsearch:9200
    ports:
      - 127.0.0.1:9280:9280
    volumes:
      - data:/data
      - cache:/cache
    depends_on:
      elasticsearch:
        condition: service_healthy
    healthcheck:
      test:
        [
          CMD,
          node,
          -e,
          "fetch('http://127.0.0.1:9280/_lookalike/health').then((reply) => process.exit(reply.ok ? 0 : 1))",
        ]
      interval: 10s
      start_period: 60s
    # The sidecar takes up to 28 seconds to finish what is in flight, and Docker gives 10.
    stop_grace_period: 30s

volumes:
  elasticsearch:
  data:
  cache:
