import { pbkdf2Sync, randomBytes } from "node:crypto";

const PBKDF2_ROUNDS = 10_000;

export interface Security {
  users: Record<string, { password: string; roles: string[] }>;
  /** Each value is a role as in `roles.yml`. */
  roles: Record<string, object>;
}

/** The lines of each file. `elasticsearch-users` would write them too, at one JVM start a user. */
export function fileRealm({ users, roles }: Security): Record<string, string[]> {
  const accounts = Object.entries(users);
  const membersOf = (role: string): string[] =>
    accounts.filter(([, user]) => user.roles.includes(role)).map(([name]) => name);
  const heldRoles = new Set(accounts.flatMap(([, user]) => user.roles));
  return {
    users: accounts.map(([name, { password }]) => `${name}:${hashPassword(password)}`),
    users_roles: [...heldRoles].map((role) => `${role}:${membersOf(role).join(",")}`),
    "roles.yml": yamlLines(roles),
  };
}

/** JSON is valid YAML. */
export function yamlLines(entries: Record<string, unknown>): string[] {
  return Object.entries(entries).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
}

function hashPassword(password: string): string {
  const salt = randomBytes(32);
  const key = pbkdf2Sync(password, salt, PBKDF2_ROUNDS, 32, "sha512");
  return [`{PBKDF2}${PBKDF2_ROUNDS}`, salt.toString("base64"), key.toString("base64")].join("$");
}
