import fc from "fast-check";
import { expect, test } from "vitest";
import { isPublicAddress, publicLookup } from "../../sidecar/images/addresses.ts";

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
  ...["0.0.0.0", "0.1.2.3", "192.0.0.1", "::", "::1", "fe80::1", "fe80::1%eth0", "fec0::1"],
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
