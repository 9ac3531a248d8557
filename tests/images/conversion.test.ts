import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { decodeImage } from "../../sidecar/images/decoder.ts";

const photo = readFileSync(new URL("../fixtures/photos/plain.heic", import.meta.url));
const decode = () => decodeImage(photo, { size: 8, maxPixels: 1e6 });

const children = [];
subscribe("child_process", (message) => children.push(message.process));

async function killNewest() {
  const child = children.at(-1);
  child.kill("SIGKILL");
  await once(child, "close").catch(() => {});
}

async function killedWhileDecoding() {
  const outcome = decode().catch((error) => error);
  children.at(-1)?.kill("SIGSTOP");
  await new Promise(setImmediate);
  await killNewest();
  return outcome;
}

test("a process that dies is no damaged image, and takes nothing else down", async () => {
  const notForGood = { code: "internal", passing: true };
  expect(await killedWhileDecoding(), "before it is ready").toMatchObject(notForGood);
  await decode();
  expect(await killedWhileDecoding(), "at work").toMatchObject(notForGood);
  await decode();
  await killNewest();
  expect((await decode()).pixels).toHaveLength(8 * 8 * 3);
  expect(children).toHaveLength(4);
});
