import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { LookalikeError } from "../errors.ts";

/** What is held of a reply which can be edited in pieces, unless the edit asks for more. */
export const PIECE_BYTES = 4 * 1024 * 1024;

export interface EditReply {
  (reply: Buffer): Buffer;
  /** Edits the first part of some bytes of a reply. The rest is handed in again, with what follows. */
  inPieces?(bytes: Buffer): { edited: Buffer; rest: Buffer };
  /** Thrown when the reply is not JSON, if it would mislead without the edit. */
  otherwise?: unknown;
}

/** Leaves the reply paused once more than `maxBytes` have come. */
export function readStart(
  reply: IncomingMessage,
  maxBytes: number,
): Promise<{ bytes: Buffer; whole: boolean }> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    const stop = (whole: boolean): void => {
      reply.off("data", keep).off("end", end);
      resolve({
        bytes: chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks),
        whole,
      });
      chunks.length = 0;
    };
    const end = (): void => stop(true);
    function keep(chunk: Buffer): void {
      chunks.push(chunk);
      length += chunk.length;
      if (length <= maxBytes) return;
      reply.pause();
      stop(false);
    }
    reply.on("data", keep).on("end", end).on("error", reject);
  });
}

export const replyTooLarge = (maxBytes: number): LookalikeError =>
  new LookalikeError(
    "body_too_large",
    `the cluster's reply is over ${maxBytes} bytes (LOOKALIKE_MAX_BODY_MB), and must be edited whole: ask for less`,
  );

/** At the pace of the client. A failure on either side destroys the other. */
export function relayInPieces(
  start: Buffer,
  reply: IncomingMessage,
  edit: { whole: EditReply; inPieces: NonNullable<EditReply["inPieces"]> },
  response: ServerResponse,
  gzip: boolean,
): void {
  async function* editing(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let chunks = [start];
    let length = start.length;
    let due = PIECE_BYTES;
    for await (const chunk of source) {
      chunks.push(chunk);
      length += chunk.length;
      if (length < due) continue;
      const { edited, rest } = edit.inPieces(Buffer.concat(chunks));
      [chunks, length] = [[rest], rest.length];
      // A long rest is read again each time, so the times must be few.
      due = Math.max(PIECE_BYTES, 2 * rest.length);
      yield edited;
    }
    yield edit.whole(Buffer.concat(chunks));
  }
  const relayed = gzip
    ? pipeline(reply, editing, createGzip({ level: 1 }), response)
    : pipeline(reply, editing, response);
  relayed.catch(() => response.destroy());
}
