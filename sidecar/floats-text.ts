import { z } from "zod";

/** Little-endian float32 values in base64, as the files in codebooks/ hold them. */
export const floatsText = z.codec(z.string(), z.custom<Float32Array>(), {
  decode: (text) => new Float32Array(new Uint8Array(Buffer.from(text, "base64")).buffer),
  encode: ({ buffer, byteOffset, byteLength }) =>
    Buffer.from(buffer, byteOffset, byteLength).toString("base64"),
});
