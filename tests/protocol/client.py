"""Writes and searches with the official Python client, and prints what it saw as JSON."""

import json
import sys

from elasticsearch import ApiError, Elasticsearch, helpers

given = json.load(sys.stdin)
index, clause = given["index"], given["clause"]
client = Elasticsearch(
    given["url"],
    ca_certs=given["ca"],
    http_compress=True,
    sniff_on_start=True,
    sniff_timeout=60,
    request_timeout=60,
)

actions = [{"_index": index, "_id": each.pop("id"), **each} for each in given["products"]]
written, _ = helpers.bulk(client, actions[:20], chunk_size=7)
written += sum(ok for ok, _ in helpers.parallel_bulk(client, actions[20:], chunk_size=7))
_, failures = helpers.bulk(
    client,
    [{**actions[0], "_op_type": "create"}, {"_op_type": "delete", "_index": index, "_id": "absent"}],
    raise_on_error=False,
    refresh=True,
)

try:
    refusal = client.search(index=index, query={"lookalike": {}})
except ApiError as error:
    refusal = [error.status_code, error.error]


def ids(reply):
    return [hit["_id"] for hit in reply["hits"]["hits"]]


searches = [{}, {"query": clause}]
json.dump(
    {
        "nodes": [node.base_url for node in client.transport.node_pool.all()],
        "written": written,
        "failures": [item["status"] for each in failures for item in each.values()],
        "found": ids(client.search(index=index, query=clause)),
        "multi": ids(client.msearch(index=index, searches=searches)["responses"][0]),
        "scanned": [hit["_source"]["lookalike"] for hit in helpers.scan(client, index=index, size=9)],
        "exists": [bool(client.exists(index=index, id=name)) for name in ("p1", "absent")],
        "refusal": refusal,
    },
    sys.stdout,
)
