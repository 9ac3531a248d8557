#!/usr/bin/env bash
# From nothing to a search by photo, in an index of its own that is removed at the end.
#   LOOKALIKE_ADMIN_TOKEN=... examples/curl.sh
set -euo pipefail
cd "$(dirname "$0")/photos"

url=${LOOKALIKE_URL:-http://127.0.0.1:9280}
admin=(-H "Authorization: Bearer ${LOOKALIKE_ADMIN_TOKEN:?the demo prints it}")
# The cluster's routes take the cluster's own credentials, if it has security.
cluster=(-H 'Content-Type: application/json')
if [ -n "${ELASTIC_API_KEY:-}" ]; then cluster+=(-H "Authorization: ApiKey $ELASTIC_API_KEY"); fi
index=lookalike-example-$RANDOM

call() { curl --silent --show-error --fail-with-body --write-out '\n' "$@"; }
clear_up() {
  curl --silent --output /dev/null -X DELETE "$url/$index" "${cluster[@]}"
  curl --silent --output /dev/null -X DELETE "$url/_lookalike/profiles/$index" "${admin[@]}"
}
trap clear_up EXIT

echo "# A profile names the index and its image field"
call -X PUT "$url/_lookalike/profiles/$index" "${admin[@]}" -H 'Content-Type: application/json' \
  -d '{"indices": ["'"$index"'"], "images": ["image_url"]}'

echo "# Writes are Elasticsearch's own"
for product in red-floral-dress:39 blue-floral-dress:89 green-plain-trousers:45; do
  id=${product%:*} price=${product#*:}
  # A shop's images have URLs. These are files, so the sidecar is asked to keep them.
  image=$(call "$url/_lookalike/images" "${admin[@]}" --data-binary "@$id.jpg" | cut -d '"' -f 4)
  call -X PUT "$url/$index/_doc/$id?refresh&filter_path=_id,result" "${cluster[@]}" \
    -d '{"price": '"$price"', "image_url": "'"$image"'"}'
done

echo "# What looks like this photo, under 50, with a color facet"
call "$url/$index/_search?filter_path=hits.hits._id,hits.hits._score,aggregations.*.buckets" \
  "${cluster[@]}" --data-binary @- <<JSON
{
  "query": { "bool": {
    "must":   { "lookalike": { "image": "$(base64 <shopper.jpg | tr -d '\n')" } },
    "filter": { "range": { "price": { "lt": 50 } } }
  } },
  "aggs": { "colors": { "terms": { "field": "lookalike.color" } } }
}
JSON

echo "# More like a product"
call "$url/$index/_search?filter_path=hits.hits._id,hits.hits._score" "${cluster[@]}" \
  -d '{"query": {"lookalike": {"id": "red-floral-dress"}}}'
