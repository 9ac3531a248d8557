export interface ModelInfo {
  /** Safe in an Elasticsearch field name, and different for different weights. */
  id: string;
  name: string;
  dims: number;
  /** The side of the square that the model takes, in pixels. */
  inputSize: number;
}

export const CONFIG_FILE = "config.json";
export const WEIGHTS_FILE = "model.safetensors";
export const INPUT_SIZE = 224;

export function modelId(weightsSha256: string): string {
  return `dinov2_${weightsSha256.slice(0, 8)}`;
}
