export const password = "test-password";

/** What docs/security.md asks for. */
export const LEAST = [
  "view_index_metadata",
  "indices:admin/mapping/put",
  "maintenance",
  "read",
  "index",
];
export const lacking = (privilege) => `lacks_${privilege.split("/").at(-1)}`;

/** The service account below may read and write these. */
export const TRACES = "traces-apm.sampled-goods";
const SHOP = ["goods*", TRACES];

export const SHOWN_COLOURS = { terms: { colour: ["blue", "green", "pink"] } };

const on = (names, ...privileges) => ({ indices: [{ names, privileges }] });
const partOf = (names, limits) => ({ indices: [{ names, privileges: ["read"], ...limits }] });

/** All of one index, and a part of the others. */
const renting = (limits) => ({
  indices: [...on(["goods-mine"], "all").indices, ...partOf(["goods*"], limits).indices],
});

/** Each has a user of the same name. */
const roles = {
  sidecar: on(SHOP, ...LEAST),
  ...Object.fromEntries(
    LEAST.map((left) => [lacking(left), on(SHOP, ...LEAST.filter((each) => each !== left))]),
  ),
  writer: on(["goods*"], "write", "auto_configure"),
  appender: on(["goods*"], "create_doc", "auto_configure"),
  no_creator: on(["goods*"], "index"),
  reader: on(["goods"], "read"),
  guest: on(["goods-public"], "read"),
  member: partOf(["goods"], { query: { term: { open: true } } }),
  blinkered: partOf(["goods"], { field_security: { grant: ["open"] } }),
  tenant: partOf(["goods*"], { query: { term: { lot: 0 } } }),
  lessee: partOf(["goods-looks"], {
    query: SHOWN_COLOURS,
    field_security: { grant: ["*"], except: ["description*"] },
  }),
  builder: on(["goods-night-*"], "read", "write", "auto_configure"),
  renter: on(["goods-mine"], "all"),
  renter_of_rows: renting({ query: { term: { lot: 0 } } }),
  renter_of_fields: renting({ field_security: { grant: ["lot"] } }),
  visitor: on(["goods-shown"], "read"),
  stranger: on(["other*"], "all"),
  agent: { run_as: ["reader", "stranger"] },
};

const TOKEN = { name: "elastic/fleet-server/test", secret: "a-secret-of-a-service" };

export const accounts = {
  roles,
  users: Object.fromEntries(
    [...Object.keys(roles), "superuser"].map((role) => [role, { password, roles: [role] }]),
  ),
  serviceTokens: { [TOKEN.name]: TOKEN.secret },
};

export const basic = (user, secret = password) => `Basic ${btoa(`${user}:${secret}`)}`;
export const serviceToken = (secret = TOKEN.secret) =>
  `Bearer ${btoa(`\0\x01\0\x01${TOKEN.name}:${secret}`).replace(/=+$/, "")}`;
