import { pbkdf2Sync, randomBytes } from "node:crypto";

const PBKDF2_ROUNDS = 10_000;

export interface Security {
  users: Record<string, { password: string; roles: string[] }>;
  /** Each value is a role as in `roles.yml`. */
  roles: Record<string, object>;
  /** The secret of each token, by a name such as `elastic/fleet-server/test`. */
  serviceTokens?: Record<string, string>;
  /** Makes the node speak HTTPS. Each is PEM text. */
  tls?: { ca: string; cert: string; key: string };
}

/** The lines of each file. `elasticsearch-users` would write them too, at one JVM start a user. */
export function fileRealm(security: Security): Record<string, string[]> {
  const { users, roles, serviceTokens = {}, tls } = security;
  const accounts = Object.entries(users);
  const membersOf = (role: string): string[] =>
    accounts.filter(([, user]) => user.roles.includes(role)).map(([name]) => name);
  const heldRoles = new Set(accounts.flatMap(([, user]) => user.roles));
  return {
    users: accounts.map(([name, { password }]) => `${name}:${hashPassword(password)}`),
    users_roles: [...heldRoles].map((role) => `${role}:${membersOf(role).join(",")}`),
    "roles.yml": yamlLines(roles),
    service_tokens: Object.entries(serviceTokens).map(
      ([name, secret]) => `${name}:${hashPassword(secret)}`,
    ),
    ...(tls && { "http.crt": [tls.cert], "http.key": [tls.key] }),
  };
}

/** Names the files above. */
export const TLS_SETTINGS = {
  "xpack.security.http.ssl.enabled": "true",
  "xpack.security.http.ssl.certificate": "http.crt",
  "xpack.security.http.ssl.key": "http.key",
};

/** JSON is valid YAML. */
export function yamlLines(entries: Record<string, unknown>): string[] {
  return Object.entries(entries).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
}

function hashPassword(password: string): string {
  const salt = randomBytes(32);
  const key = pbkdf2Sync(password, salt, PBKDF2_ROUNDS, 32, "sha512");
  return [`{PBKDF2}${PBKDF2_ROUNDS}`, salt.toString("base64"), key.toString("base64")].join("$");
}
