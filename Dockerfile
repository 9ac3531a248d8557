FROM node:26-bookworm-slim AS pack
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm pack --pack-destination /tmp
WORKDIR /app
# On this Node every native module comes built, so no install script is needed.
RUN npm install --ignore-scripts /tmp/lookalike-*.tgz

FROM node:26-bookworm-slim
COPY --from=pack /app/node_modules /app/node_modules
RUN install -d -o 1000 -g 1000 /data /cache
ENV PATH=/app/node_modules/.bin:$PATH \
    LOOKALIKE_HOST=0.0.0.0 \
    LOOKALIKE_PORT=9280 \
    LOOKALIKE_DATA_DIR=/data \
    LOOKALIKE_CACHE_DIR=/cache
# The base image's `node`, by number so that Kubernetes can tell it from root.
USER 1000:1000
WORKDIR /data
VOLUME ["/data", "/cache"]
EXPOSE 9280
ENTRYPOINT ["lookalike"]
CMD ["serve"]
