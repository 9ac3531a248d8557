import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A new authority in `folder`, and a certificate for 127.0.0.1 that it has signed. */
export function makeAuthority(folder, name) {
  function issue(subject, ...options) {
    const [key, cert] = ["key", "crt"].map((kind) => join(folder, `${subject}.${kind}`));
    const request = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    const files = ["-subj", `/CN=${subject}`, "-keyout", key, "-out", cert];
    execFileSync("openssl", [...request.split(" "), ...files, ...options], { stdio: "pipe" });
    return { key, cert };
  }
  const authority = issue(name);
  const node = issue(
    `${name}-node`,
    ...["-CA", authority.cert, "-CAkey", authority.key],
    ...["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"],
  );
  const [ca, cert, key] = [authority.cert, node.cert, node.key].map((file) =>
    readFileSync(file, "utf8"),
  );
  return { caFile: authority.cert, tls: { ca, cert, key } };
}
