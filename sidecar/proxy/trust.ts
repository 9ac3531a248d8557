/** The cluster's certificate authority, and what to say when it is the wrong one. */
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { LookalikeError, messageOf } from "../errors.ts";

/** Node takes any bytes for a CA, and would then distrust the cluster without saying why. */
export function readCa(file: string | undefined): Buffer | undefined {
  if (!file) return undefined;
  try {
    const pem = readFileSync(file);
    // As text, so that DER, which TLS would ignore, is refused too.
    new X509Certificate(pem.toString());
    return pem;
  } catch (cause) {
    const reason = `LOOKALIKE_UPSTREAM_CA: cannot read a PEM certificate from ${file}: ${messageOf(cause)}`;
    throw new LookalikeError("invalid_settings", reason, { cause });
  }
}

/** Goes by the words, as the cluster's client drops the code of a failed handshake. */
export function withTrustAdvice(reason: string): string {
  const untrusted =
    /self.signed certificate|unable to (verify|get).* certificate|certificate signature/;
  return untrusted.test(reason)
    ? `${reason}: set LOOKALIKE_UPSTREAM_CA to the PEM file of the authority that signed the cluster's certificate`
    : reason;
}
