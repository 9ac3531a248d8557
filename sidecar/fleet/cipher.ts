/** A profile's `url_template` may hold a key, and a follower runs the models that a snapshot names. So parts are encrypted and authenticated. */
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";

const ALGORITHM = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export interface Cipher {
  /** The id of a part's document. With another key it is another, so that parts are sent afresh. */
  idOf(digest: string): string;
  encrypt(content: Buffer): string;
  /** Throws unless it was encrypted with this key. */
  decrypt(text: string): Buffer;
}

export function createCipher(secret: string): Cipher {
  const derived = (use: string): Buffer => createHmac("sha256", secret).update(use).digest();
  const key = derived("snapshot key");
  return {
    idOf: (digest) => derived(`snapshot part ${digest}`).toString("hex"),
    encrypt(content) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(ALGORITHM, key, nonce);
      const pieces = [nonce, cipher.update(content), cipher.final(), cipher.getAuthTag()];
      return Buffer.concat(pieces).toString("base64");
    },
    decrypt(text) {
      const bytes = Buffer.from(text, "base64");
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(ALGORITHM, key, nonce, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      const content = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
      return Buffer.concat([content, decipher.final()]);
    },
  };
}
