import { Argument, program } from "commander";
import { setStage } from "../stage.ts";
import { accuracy } from "./accuracy.ts";
import { readFashionMnist, readNpy } from "./data.ts";
import { duplicates } from "./duplicates.ts";
import { recovery, UNWATCHED } from "./recovery.ts";
import { scale } from "./scale.ts";

const PARTS = ["photos", "fashion", "recovery", "duplicates", "scale"];

program
  .description("Checks audits, tuning and codebooks against their targets")
  .addArgument(new Argument("[parts...]", "by default, all").choices(PARTS))
  .option(
    "--vectors <file>",
    "for photos, duplicates and scale: DINOv2-small embeddings, as float16 in a .npy",
  )
  .option("--fashion-mnist <folder>", "for fashion and recovery: the gzipped IDX files")
  .option("--size <count>", "the vectors of scale", Number, 500_000)
  .parse();
const parts = program.args.length > 0 ? program.args : PARTS;
const { vectors, fashionMnist, size } = program.opts<{
  vectors?: string;
  fashionMnist?: string;
  size: number;
}>();

const wants = (...names: string[]): boolean => names.some((name) => parts.includes(name));
const photos =
  wants("photos", "duplicates", "scale") && readNpy(vectors ?? program.error("Give --vectors"));
const fashion =
  wants("fashion", "recovery") &&
  readFashionMnist(fashionMnist ?? program.error("Give --fashion-mnist"));

const stage = await setStage();
try {
  await stage.restart(UNWATCHED);
  if (photos && wants("photos")) await accuracy(stage, photos);
  if (fashion && wants("fashion")) await accuracy(stage, fashion);
  if (fashion && wants("recovery")) await recovery(stage, fashion);
  if (photos && wants("duplicates")) await duplicates(stage, photos);
  if (photos && wants("scale")) await scale(stage, photos, size);
} finally {
  await stage.stop();
}
