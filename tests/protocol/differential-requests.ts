/** Random requests, as text. `@@` stands for the prefix of an index's name, and `@host` for the image host. */
import fc from "fast-check";

export const LIVE = ["0.jpg", "1.jpg", "2.jpg?a=é&b=\\"].map((file) => `http://@host/${file}`);
const BAD = ["gone.jpg", "half.jpg", "page.jpg"].map((file) => `http://@host/${file}`);
const NO_URLS = ["photos/1.jpg", "data:image/png;base64,AAAA", 'ht"tp://😀', "x".repeat(2000)];

const { constant, constantFrom: anyOf, tuple } = fc;
const weighted = (...pairs) =>
  fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const sometimes = (arbitrary, oneIn = 5) =>
  weighted([oneIn - 1, constant(undefined)], [1, arbitrary]);
const quoted = (text) => JSON.stringify(text);

const url = weighted([6, anyOf(...LIVE)], [2, anyOf(...BAD)], [1, anyOf(...NO_URLS)]).chain(
  (text) => anyOf(quoted(text), quoted(text).replaceAll("/", "\\/")),
);
const list = (item) => fc.array(item, { maxLength: 3 }).map((items) => `[${items}]`);
const image = weighted(
  [5, url],
  [2, list(fc.oneof(url, list(url)))],
  [1, anyOf("null", '""', "false")],
);
const blank = anyOf("", "", "", "", " ", "\t", '/* "image": } */', "// ] ,\r");

/** An update that spells a path otherwise than the stored document adds a second field. So a sequence keeps to one. */
const galleries = {
  dotted: image.map((value) => ['"gallery.url"', value]),
  nested: fc
    .oneof(
      list(url.map((each) => `{"url":${each},"n":1}`)),
      image.map((each) => `{"url":${each}}`),
      constant("null"),
    )
    .map((value) => ['"gallery"', value]),
};

const object = (parts, blanks = blank) =>
  tuple(tuple(...parts), blanks, blanks).chain(([all, a, b]) => {
    const present = all.filter(Boolean);
    return fc
      .shuffledSubarray(present, { minLength: present.length })
      .map((members) => `{${a}${members.map(([key, value]) => `${key}${b}:${value}${a}`)}}`);
  });
const field = (key, value, oneIn) => sometimes(tuple(constant(quoted(key)), value), oneIn);

const documentOf = (spelling) =>
  object([
    fc.option(tuple(anyOf('"image"', '"image"', '"im\\u0061ge"'), image), { freq: 4 }),
    sometimes(galleries[spelling], 3),
    field("price", anyOf("10.0", "1.5", "-0.0", "2e3", '"7"'), 2),
    field("big", anyOf("9223372036854775807", "-9007199254740993", "1")),
    field("title", anyOf('"red \\"lookalike\\": {"', '"café \\\\"', '"\\ud83d\\ude00"'), 3),
    field("2", anyOf('{"1":[{"lookalike":1}]}', "[]")),
    field("image", url, 40),
  ]);

/** The kinds of damage that a body may have. */
export const DAMAGE = {
  cut: (text, at) => text.slice(0, at % (text.length || 1)),
  comma: (text) => text.replace(/\}$/, ",}"),
  trailing: (text) => `${text} {}`,
  quotes: (text) => text.replace('"', "'"),
  array: (text) => `[${text}]`,
  empty: () => "",
  // Of two faults, 9.2 names another one where the index has vectors. So a repeated key goes alone.
  mistyped: (text) =>
    text.split(/"im(?:a|\\u0061)ge"/).length > 2
      ? text
      : text.replace(/"(price|big)"([^:]*?(?:\/\*.*?\*\/)?):/, '"$1":"not a number","n":'),
  control: (text) => text.replace(":", ":\u0001"),
  escape: (text) => text.replace('"', '"\\x'),
  bytes: (text) => text.replace('"', '"@invalid'),
  deep: (text) => text.replace("{", `{"2":${"[".repeat(1100)}${"]".repeat(1100)},`),
};
const damaged = (body, oneIn) =>
  tuple(body, sometimes(anyOf(...Object.values(DAMAGE)), oneIn), fc.nat(500)).map(
    ([text, damage, at]) => (damage ? damage(text, at) : text),
  );

const updateOf = (document) =>
  weighted(
    [5, document.map((doc) => `"doc":${doc}`)],
    [2, anyOf(...LIVE).map((each) => `"doc":{"image":${quoted(each)}}`)],
    [2, tuple(document, document).map(([doc, upsert]) => `"upsert":${upsert},"doc":${doc}`)],
    [2, document.map((doc) => `"d\\u006fc":${doc},"doc_as_upsert":true`)],
    [1, document.map((upsert) => `"script":"ctx._source.price = 3.5","upsert":${upsert}`)],
    [
      1,
      anyOf(
        '"script":"ctx.op = \'none\'"',
        '"script":"ctx.op = \'delete\'"',
        '"doc":{},"script":"1"',
      ),
    ],
  ).chain((members) =>
    anyOf("", "", "", ',"_source":true', ',"\\u005fsource":true', ',"detect_noop":false').map(
      (more) => `{${members}${more}}`,
    ),
  );

const index = weighted(
  [4, constant("@@-a")],
  [2, constant("@@-alias")],
  [2, constant("@@-b")],
  [1, constant("@@-plain")],
);
const id = anyOf("1", "1", "1.50", "a/b+é", "..", "_search");
const routing = sometimes(anyOf("r", "7"), 8);
const conditions = weighted(
  [12, constant({})],
  [
    2,
    fc.record({
      version: anyOf("3", "40", "9007199254740993"),
      version_type: anyOf("external", "external_gte"),
    }),
  ],
  [2, fc.record({ if_seq_no: fc.nat(6).map(String), if_primary_term: constant("1") })],
  [1, anyOf({ require_alias: "true" }, { op_type: "create" }, { unknown: "1" })],
);

function query(parameters) {
  const present = Object.entries(parameters).filter(([, value]) => value !== undefined);
  return present.length > 0 ? `?${new URLSearchParams(present)}` : "";
}

const pathOf = (name, endpoint, key, parameters) =>
  `/${name}/${endpoint}/${encodeURIComponent(key)}${query(parameters)}`;

function singleWrite(document) {
  const whole = tuple(anyOf("", "", "", "\ufeff", "\n "), damaged(document, 6)).map((parts) =>
    parts.join(""),
  );
  const form = weighted(
    [4, tuple(anyOf("PUT", "POST"), constant("_doc"), whole)],
    [1, tuple(anyOf("PUT", "POST"), constant("_create"), whole)],
    [5, tuple(constant("POST"), constant("_update"), damaged(updateOf(document), 8))],
    [1, constant(["DELETE", "_doc"])],
  );
  const extras = fc.record({
    routing,
    refresh: sometimes(anyOf("", "true"), 12),
    filter_path: sometimes(anyOf("result,get", "-_shards"), 8),
  });
  const withId = tuple(form, index, id, conditions, extras, sometimes(constant("true"), 3)).map(
    ([[method, endpoint, body], name, key, given, more, source]) => {
      const parameters = {
        ...given,
        ...more,
        _source: endpoint === "_update" ? source : undefined,
      };
      return { method, path: pathOf(name, endpoint, key, parameters), body };
    },
  );
  // The routing keeps the two generated ids in one shard.
  const generated = tuple(index, whole).map(([name, body]) => ({
    method: "POST",
    path: `/${name}/_doc?routing=r`,
    body,
  }));
  return weighted([10, withId], [1, generated]);
}

function bulk(document) {
  const form = weighted(
    [5, tuple(anyOf("index", "index", "create"), damaged(document, 8))],
    [4, tuple(constant("update"), damaged(updateOf(document), 40))],
    [1, constant(["delete"])],
  );
  const rarely = (arbitrary) => weighted([5, constant({})], [1, arbitrary]);
  const item = fc.record({
    form,
    name: index,
    key: id,
    routing,
    given: rarely(conditions),
    before: anyOf("", "", "", "", "\n", " \r\n"),
    junk: sometimes(anyOf('{"upsert":{}}', "{}", "nonsense", '{"index":[]}'), 60),
  });
  function linesOf({ form: [action, body], name, key, routing, given, before, junk }, path) {
    const metadata = JSON.stringify({
      _index: name === path ? undefined : name,
      _id: key,
      routing,
      ...given,
    });
    const line = junk ?? `{"${action}":${metadata.replace('"1.50"', "1.50")}}`;
    return [before + line, ...(body === undefined ? [] : [body])];
  }
  const documentOfItem = ({ name, key }) => `${name.replace("alias", "a")} ${key}`;
  // What an earlier item leaves cannot be read beforehand, so the worker settles such an update.
  const isForeseeable = (each, at, all) =>
    each.form[0] !== "update" ||
    !all.slice(0, at).some((earlier) => documentOfItem(earlier) === documentOfItem(each));
  return tuple(
    fc.array(item, { minLength: 1, maxLength: 8 }),
    sometimes(index, 2),
    anyOf("\n", "\n", "\r\n"),
    weighted([20, constant("\n")], [1, anyOf("", '\n{"index":{"_index":"@@-a"}}\n', "\n\n")]),
    sometimes(anyOf("errors,items.*.error,items.*.status", "items.*.error"), 3),
    anyOf("application/x-ndjson", "application/json"),
  ).map(([items, name, newline, end, filter_path, type]) => ({
    method: "POST",
    path: `${name ? `/${name}` : ""}/_bulk${query({ filter_path })}`,
    body:
      items
        .filter(isForeseeable)
        .flatMap((each) => linesOf(each, name))
        .join(newline) + end,
    type,
  }));
}

const filter = anyOf(
  { match_all: {} },
  { range: { price: { gte: 2 } } },
  { exists: { field: "image" } },
  { match: { title: "red" } },
);
const source = anyOf(undefined, undefined, false, ["image", "price"], { excludes: ["title"] });
const read = fc.oneof(
  tuple(anyOf("GET", "GET", "HEAD"), index, anyOf("_doc", "_source"), id, routing).map(
    ([method, name, endpoint, key, routing]) => ({
      method,
      path: pathOf(name, endpoint, key, { routing }),
    }),
  ),
  fc
    .array(fc.record({ _index: index, _id: id, routing, _source: source }), {
      minLength: 1,
      maxLength: 4,
    })
    .map((docs) => ({
      method: "POST",
      path: "/_mget",
      body: JSON.stringify({ docs }),
    })),
  tuple(
    anyOf("GET", "POST"),
    index,
    filter,
    source,
    sometimes(anyOf("hits.hits._source", "hits.total,**._id"), 3),
  ).map(([method, name, query_, _source, filter_path]) => ({
    method,
    path: `/${name}/_search${query({ filter_path })}`,
    body: JSON.stringify({ query: query_, _source, sort: "_seq_no", size: 50, version: true }),
    refreshed: name,
  })),
  tuple(index, filter).map(([name, query]) => ({
    method: "GET",
    path: `/${name}/_count`,
    body: JSON.stringify({ query }),
    refreshed: name,
  })),
);

export const sequences = (length) =>
  anyOf("nested", "nested", "dotted").chain((spelling) => {
    const document = documentOf(spelling);
    const request = weighted([5, singleWrite(document)], [3, bulk(document)], [3, read]);
    const framing = fc.record({
      encoding: sometimes(anyOf("gzip", "gzip", "deflate", "broken"), 4),
      chunked: sometimes(constant(true), 6),
      acceptsGzip: fc.boolean(),
    });
    // The one difference that is meant: 9.2 takes such a bulk in chunks, and drops its last item.
    const isUnfinished = ({ path, body }) => path.includes("/_bulk") && !body.endsWith("\n");
    const framed = tuple(request, framing).map(([each, how]) => ({
      ...each,
      ...how,
      chunked: how.chunked && !isUnfinished(each),
    }));
    return fc.array(framed, { minLength: length, maxLength: length });
  });
