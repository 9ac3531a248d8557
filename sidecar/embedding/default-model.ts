import { CONFIG_FILE, INPUT_SIZE, type ModelInfo, modelId, WEIGHTS_FILE } from "./model-info.ts";

const config = {
  name: CONFIG_FILE,
  bytes: 547,
  sha256: "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d",
};
const weights = {
  name: WEIGHTS_FILE,
  bytes: 88_249_960,
  sha256: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
};

export const defaultRelease = {
  repository: "facebook/dinov2-small",
  revision: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
  files: [config, weights],
};

export const defaultModel: ModelInfo = {
  id: modelId(weights.sha256),
  name: defaultRelease.repository,
  dims: 384,
  inputSize: INPUT_SIZE,
};
