import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { buildConnector } from "undici";
import { LookalikeError } from "../errors.ts";

const GLOBAL_UNICAST_V6 = ipaddr.parseCIDR("2000::/3");

/** Azure's machines reach their host's agent at this address from the public range. */
const AZURE_HOST_AGENT = "168.63.129.16";

/** IPv6 forms that embed IPv4 (mapped, NAT64, 6to4, Teredo) are refused whatever they embed. */
export function isPublicAddress(text: string): boolean {
  if (!isIP(text) || !ipaddr.isValid(text) || text === AZURE_HOST_AGENT) return false;
  const address = ipaddr.parse(text);
  if (address.kind() === "ipv6" && !address.match(GLOBAL_UNICAST_V6)) return false;
  return address.range() === "unicast";
}

/** Node does not call `lookup` for a literal address. `URL` has given it its one spelling. */
export function isPrivateLiteral({ hostname }: URL): boolean {
  const bare = hostname.replace(/^\[|\]$/g, "");
  return isIP(bare) !== 0 && !isPublicAddress(bare);
}

/** Drops every answer that is not public, so the address checked is the address dialled. */
export function publicLookup(lookup: LookupFunction, refusal: () => Error): LookupFunction {
  return (hostname, options, callback) =>
    lookup(hostname, { ...options, all: true }, (error, answers) => {
      if (error) return callback(error, []);
      const allowed = Array.isArray(answers)
        ? answers.filter(({ address }) => isPublicAddress(address))
        : [];
      const [first] = allowed;
      if (!first) callback(refusal(), []);
      else if (options.all) callback(null, allowed);
      else callback(null, first.address, first.family);
    });
}

export interface GuardOptions {
  privateHosts: string[];
  timeoutMs: number;
  lookup: LookupFunction;
}

/** Guards each new connection, which covers redirects and changing DNS answers in one place. */
export function guardedConnector(options: GuardOptions): buildConnector.connector {
  const { privateHosts, timeoutMs: timeout, lookup } = options;
  const listed = new Set(privateHosts.map((entry) => hostAndPort(new URL(`http://${entry}`))));
  const refusal = () => new LookalikeError("image_address_refused", "The address is not public");
  const connectAnywhere = buildConnector({ timeout, lookup });
  const connectPublic = buildConnector({ timeout, lookup: publicLookup(lookup, refusal) });

  return (target, callback) => {
    const origin = new URL(`${target.protocol}//${target.host}`);
    if (listed.has(hostAndPort(origin))) return connectAnywhere(target, callback);
    if (isPrivateLiteral(origin)) return queueMicrotask(() => callback(refusal(), null));
    return connectPublic(target, callback);
  };
}

/** The form in which a host is listed: the port is spelt out even where it is the default. */
export function hostAndPort(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
}
