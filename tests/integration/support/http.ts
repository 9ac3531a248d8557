import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

/** A client on node:http, because fetch drops a GET's body and tidies paths. */
export function clientFor(base, defaultHeaders = {}) {
  const { hostname, port } = new URL(base);
  return (method, path, body?, extraHeaders = {}) =>
    new Promise((resolve, reject) => {
      const asIs = body === undefined || typeof body === "string" || Buffer.isBuffer(body);
      const payload = asIs ? body : JSON.stringify(body);
      const headers = { ...defaultHeaders };
      if (payload !== undefined) {
        headers["content-type"] = "application/json";
        if (!extraHeaders["transfer-encoding"])
          headers["content-length"] = Buffer.byteLength(payload);
      }
      const options = { hostname, port, method, path, headers: { ...headers, ...extraHeaders } };
      const sent = request(options, (reply) =>
        buffer(reply).then((bytes) => {
          const gzipped = reply.headers["content-encoding"] === "gzip";
          const text = `${gzipped ? gunzipSync(bytes) : bytes}`;
          resolve({
            status: reply.statusCode,
            headers: reply.headers,
            bytes,
            text,
            get body() {
              return JSON.parse(text);
            },
          });
        }, reject),
      );
      sent.on("error", reject).end(payload);
    });
}

export const ndjson = (...lines) =>
  lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");

export const idsOf = (reply) => reply.body.hits.hits.map((hit) => hit._id);

/** For set-up steps, whose failure should not show up later as something else. */
export async function ok(pending) {
  const reply = await pending;
  if (reply.status >= 300 || reply.text.startsWith('{"errors":true')) {
    throw new Error(`${reply.status} ${reply.text.slice(0, 1000)}`);
  }
  return reply;
}
