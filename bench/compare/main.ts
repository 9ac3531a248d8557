import { Argument, program } from "commander";
import { readDataSet } from "../data-set.ts";
import { readFashionMnist, readNpy } from "../precision/data.ts";
import { grow } from "../precision/grow.ts";
import { UNWATCHED } from "../precision/recovery.ts";
import { setStage } from "../stage.ts";
import { createFindings } from "./findings.ts";
import { compareNeighbours } from "./neighbours.ts";
import { compareOrdinary } from "./ordinary.ts";

const PARTS = ["ordinary", "real", "fashion", "grown"];

program
  .description("Times Lookalike beside Elasticsearch's own search, and fails if a target is missed")
  .addArgument(new Argument("[parts...]", "by default, all").choices(PARTS))
  .option("--vectors <file>", "for real and grown: DINOv2-small embeddings, as float16 in a .npy")
  .option("--fashion-mnist <folder>", "for fashion: the gzipped IDX files")
  .option(
    "--catalogue <folder>",
    "for ordinary and grown: an items.jsonl of image, title and category",
  )
  .option("--full-size <folder>", "for grown: the same, of large photos to upload")
  .option("--size <count>", "the vectors of grown", Number, 500_000)
  .option("--charts <folder>", "where to draw the charts")
  .parse();
const parts = program.args.length > 0 ? program.args : PARTS;
const { vectors, fashionMnist, catalogue, fullSize, size, charts } = program.opts<{
  vectors?: string;
  fashionMnist?: string;
  catalogue?: string;
  fullSize?: string;
  size: number;
  charts?: string;
}>();

const wants = (...names: string[]): boolean => names.some((name) => parts.includes(name));
const real = wants("real", "grown") && readNpy(vectors ?? program.error("Give --vectors"));
const fashion =
  wants("fashion") && readFashionMnist(fashionMnist ?? program.error("Give --fashion-mnist"));
const items =
  wants("ordinary", "grown") && readDataSet(catalogue ?? program.error("Give --catalogue"));

const findings = createFindings();
const stage = await setStage();
try {
  await stage.restart(UNWATCHED);
  if (items && wants("ordinary")) await compareOrdinary(stage, findings, items);
  if (real && wants("real"))
    await compareNeighbours(stage, findings, { key: "real", data: real, charts });
  if (fashion) await compareNeighbours(stage, findings, { key: "fashion", data: fashion, charts });
  if (real && items && wants("grown")) {
    const data = {
      ...real,
      name: "product photos and their mixtures",
      products: await grow(real.products, size),
    };
    await compareNeighbours(stage, findings, {
      key: "grown",
      data,
      large: true,
      photos: {
        "catalogue photo": items,
        ...(fullSize && { "large photo": readDataSet(fullSize) }),
      },
      charts,
    });
  }
} finally {
  await stage.stop();
  console.table(findings.all);
}
if (findings.all.some(({ verdict }) => verdict !== "met")) process.exitCode = 1;
