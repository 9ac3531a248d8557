const NOBODY = 65534;

export interface Account {
  uid: number;
  gid: number;
}

/** Elasticsearch refuses to run as root, so root runs it as `nobody`. Others need no change. */
export function engineAccount(): Account | undefined {
  return process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
}
