import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { buildConnector } from "undici";
import { LookalikeError } from "../errors.ts";

const GLOBAL_UNICAST_V6 = ipaddr.parseCIDR("2000::/3");

/** IPv6 forms that embed IPv4 (mapped, NAT64, 6to4, Teredo) are refused whatever they embed. */
export function isPublicAddress(text: string): boolean {
  if (!isIP(text) || !ipaddr.isValid(text)) return false;
  const address = ipaddr.parse(text);
  if (address.kind() === "ipv6" && !address.match(GLOBAL_UNICAST_V6)) return false;
  return address.range() === "unicast";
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
    // Node does not call `lookup` for a literal address.
    if (isIP(target.hostname) && !isPublicAddress(target.hostname)) {
      return queueMicrotask(() => callback(refusal(), null));
    }
    return connectPublic(target, callback);
  };
}

/** The form in which a host is listed: the port is spelt out even where it is the default. */
export function hostAndPort(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
}
