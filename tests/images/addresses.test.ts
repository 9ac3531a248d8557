import fc from "fast-check";
import { expect, test } from "vitest";
import { isPrivateLiteral, isPublicAddress, publicLookup } from "../../sidecar/images/addresses.ts";

// Nothing here opens a connection: the addresses are only text.

test.each([
  ["9.255.255.255", "10.0.0.0", "10.255.255.255", "11.0.0.0"],
  ["100.63.255.255", "100.64.0.0", "100.127.255.255", "100.128.0.0"],
  ["126.255.255.255", "127.0.0.0", "127.255.255.255", "128.0.0.0"],
  ["169.253.255.255", "169.254.0.0", "169.254.255.255", "169.255.0.0"],
  ["172.15.255.255", "172.16.0.0", "172.31.255.255", "172.32.0.0"],
  ["192.167.255.255", "192.168.0.0", "192.168.255.255", "192.169.0.0"],
  ["198.17.255.255", "198.18.0.0", "198.19.255.255", "198.20.0.0"],
  ["223.255.255.255", "224.0.0.0", "255.255.255.255", "1.0.0.0"],
  ["2001:db7:ffff::", "2001:db8::", "2001:db8:ffff::", "2001:db9::"],
])("%s is public, %s to %s are not, and %s is", (...addresses) => {
  expect(addresses.map(isPublicAddress)).toEqual([true, false, false, true]);
});

test.each([
  ...[
    "0.0.0.0",
    "0.1.2.3",
    "168.63.129.16",
    "192.0.0.1",
    "::",
    "::1",
    "fe80::1",
    "fe80::1%eth0",
    "fec0::1",
  ],
  ...["fc00::1", "fd12::1", "ff02::1", "4000::1", "", "shop.example", "1.1", "0x1.1.1.1"],
])("%j is not a public address", (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test("no IPv6 form that embeds an IPv4 address is public", () => {
  const group = fc.nat(0xffff).map((value) => value.toString(16));
  fc.assert(
    fc.property(fc.ipV4(), group, group, (dotted, high, low) => {
      const prefixes = ["::", "::ffff:", "::ffff:0:", "64:ff9b::", "64:ff9b:1::", "2001::"];
      const forms = prefixes.flatMap((prefix) => [prefix + dotted, `${prefix}${high}:${low}`]);
      expect([...forms, `2002:${high}:${low}::1`].filter(isPublicAddress)).toEqual([]);
    }),
    { seed: 1 },
  );
});

test("a name with mixed answers resolves to its public ones alone", async () => {
  const answers = ["10.0.0.1", "11.0.0.1"].map((address) => ({ address, family: 4 }));
  const lookup = publicLookup(
    (_name, _options, callback) => callback(null, answers),
    () => new Error("refused"),
  );
  const resolve = (options) =>
    new Promise((done) => lookup("shop.example", options, (_error, found) => done(found)));
  expect(await resolve({ all: true })).toEqual([answers[1]]);
  expect(await resolve({})).toBe("11.0.0.1");
});

/** Ways to write one IPv4 address as a URL's host. */
function spellings(dotted) {
  const bytes = dotted.split(".").map(Number);
  const whole = bytes.reduce((sum, byte) => sum * 256 + byte);
  const groups = `${(whole >>> 16).toString(16)}:${(whole & 0xffff).toString(16)}`;
  const plain = [
    ...[dotted, `${dotted}.`, `${whole}`, `0x${whole.toString(16)}`, `0${whole.toString(8)}`],
    bytes.map((byte) => `0${byte.toString(8)}`).join("."),
    bytes.map((byte) => `0X${byte.toString(16)}`).join("."),
    `${bytes[0]}.${whole & 0xffffff}`,
    `${bytes[0]}.${bytes[1]}.${whole & 0xffff}`,
    dotted.replaceAll(".", "。"),
    dotted.replace(/\d/g, (digit) => `%3${digit}`),
    dotted.replace(/\d/g, (digit) => String.fromCharCode(0xff10 + Number(digit))),
    ...[`shop.example@${dotted}`, `shop.example:80@${dotted}`, `${dotted}\\@shop.example`],
  ];
  const embedded = [`::ffff:${dotted}`, `::${dotted}`, `64:ff9b::${groups}`, `2002:${groups}::`];
  return { plain, embedded: embedded.map((address) => `[${address}]`) };
}

test("an address is judged alike in every spelling", () => {
  const refused = (host) => isPrivateLiteral(new URL(`http://${host}/`));
  const privately = fc
    .tuple(
      fc.constantFrom("0.0", "10.9", "127.0", "169.254", "172.16", "192.168"),
      fc.nat(255),
      fc.nat(255),
    )
    .map((parts) => parts.join("."));
  fc.assert(
    fc.property(fc.oneof(privately, fc.ipV4()), (dotted) => {
      const { plain, embedded } = spellings(dotted);
      expect(plain.filter((host) => refused(host) === isPublicAddress(dotted))).toEqual([]);
      expect(embedded.filter((host) => !refused(host))).toEqual([]);
    }),
    { seed: 1, numRuns: 1_000 },
  );
});

test.each(["[fe80::1%25eth0]", "[fe80::1%eth0]", "1.2.3.4.5", "256.0.0.1", "0x100000000"])(
  "%s is no host at all",
  (host) => expect(URL.canParse(`http://${host}/`)).toBe(false),
);

test("a name whose answer changes is judged by the answer that is dialled", async () => {
  const answers = ["11.0.0.1", "127.0.0.1"];
  const lookup = publicLookup(
    (_name, _options, callback) => callback(null, [{ address: answers.shift(), family: 4 }]),
    () => new Error("refused"),
  );
  const resolve = () =>
    new Promise((done) =>
      lookup("shop.example", {}, (error, found) => done(error?.message ?? found)),
    );
  expect([await resolve(), await resolve()]).toEqual(["11.0.0.1", "refused"]);
});
