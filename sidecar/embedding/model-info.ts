import type { Fit } from "../images/picture.ts";

export type Family = "dinov2" | "vit" | "clip" | "siglip" | "onnx" | "savedmodel" | "graphmodel";

export interface PinnedFile {
  /** Within the model's folder. */
  name: string;
  bytes: number;
  sha256: string;
}

/** The model takes `(byte / 255 - mean) / deviation`, for red, green and blue. */
export type Normalisation = { mean: number; deviation: number }[];

export interface TextSide {
  graph: string;
  /** Every text is cut or padded to this many tokens. */
  length: number;
  /** Whether the model was trained on lower case without punctuation. */
  canonical: boolean;
}

/** Plain JSON, and all that is needed to load the same model again with no network. */
export interface ModelInfo {
  version: 1;
  /** Safe in an Elasticsearch field name, and different for different weights or preprocessing. */
  id: string;
  name: string;
  family: Family;
  dims: number;
  /** The side of the square that the model takes, in pixels. */
  inputSize: number;
  /** To be given to `decodeImage`. */
  fit: Fit;
  normalisation: Normalisation;
  /** The ONNX file of the image side. */
  graph?: string;
  /** Absent when the model has no text side. */
  text?: TextSide;
  origin: { repository: string; revision: string } | { folder: string };
  files: PinnedFile[];
}

/** What a model's files say of it. Loading it tells the rest. */
export type Recipe = Pick<ModelInfo, "family" | "fit" | "normalisation" | "graph" | "text"> & {
  inputSize?: number;
  /** Nothing states `normalisation`, and the family has no usual one. */
  valuesUnknown?: true;
  files?: PinnedFile[];
};

export const CONFIG_FILE = "config.json";
export const WEIGHTS_FILE = "model.safetensors";
export const INPUT_SIZE = 224;
export const MAX_INPUT_SIZE = 1024;

/** Those that are read from safetensors, and so run on every runtime. */
export const isTransformer = (family: Family): boolean => family === "dinov2" || family === "vit";
export const isTensorFlow = (family: Family): boolean =>
  family === "savedmodel" || family === "graphmodel";
