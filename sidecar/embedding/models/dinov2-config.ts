import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { CONFIG_FILE, INPUT_SIZE } from "../model-info.ts";

const count = z.int().positive();

const schema = z.object({
  model_type: z.literal("dinov2"),
  hidden_size: count,
  num_hidden_layers: count,
  num_attention_heads: count,
  image_size: count,
  patch_size: count.refine((size) => INPUT_SIZE % size === 0, `must divide ${INPUT_SIZE}`),
  mlp_ratio: z.number().positive().default(4),
  layer_norm_eps: z.number().positive().default(1e-6),
  hidden_act: z.literal("gelu").optional(),
  qkv_bias: z.literal(true).optional(),
  use_swiglu_ffn: z.literal(false).optional(),
});

export type Dinov2Config = z.infer<typeof schema>;

export async function readDinov2Config(folder: string): Promise<Dinov2Config> {
  const parsed = schema.safeParse(JSON.parse(await readFile(join(folder, CONFIG_FILE), "utf8")));
  if (parsed.success) return parsed.data;
  const mistakes = parsed.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`);
  throw new Error(`${CONFIG_FILE} is not that of a supported DINOv2 (${mistakes.join("; ")})`);
}
