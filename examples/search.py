"""Searches the demo's catalogue with the official Python client.

    pip install -r examples/requirements.txt
    python examples/search.py [photo]
"""

import base64
import os
import sys
from pathlib import Path

from elasticsearch import Elasticsearch

INDEX = os.environ.get("INDEX", "demo")
# The address is the only thing that differs from a client of the cluster itself.
client = Elasticsearch(
    os.environ.get("LOOKALIKE_URL", "http://127.0.0.1:9280"),
    api_key=os.environ.get("ELASTIC_API_KEY"),
)


def show(heading: str, query: dict) -> str | None:
    hits = client.search(index=INDEX, size=3, query=query)["hits"]["hits"]
    print(heading)
    for hit in hits:
        product = hit["_source"]
        color = product["lookalike"].get("color", "no color tag")
        print(f"  {hit['_id']}  {product.get('price')}  {color}")
    return hits[0]["_id"] if hits else None


photo = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "photos/shopper.jpg"
by_photo = {"lookalike": {"image": base64.b64encode(photo.read_bytes()).decode()}}

best = show("Like the photo", by_photo)
filters = [{"term": {"lookalike.color": "blue"}}, {"range": {"price": {"lt": 60}}}]
show("Like the photo, in blue and under 60", {"bool": {"must": by_photo, "filter": filters}})
if best:
    show(f"Goes with {best}", {"lookalike": {"id": best, "mode": "goes_with"}})
