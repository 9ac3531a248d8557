import { program } from "commander";
import { DEFAULT_MIN_PRODUCTS, learnBrands } from "../../sidecar/brands/learn.ts";
import { acrossShops, isAmong, splitByGarment } from "./across.ts";
import { madeUp } from "./million.ts";
import { brandsIn, productsOf, SHOPS } from "./shops.ts";

const TARGETS = { first: 0.85, megabytes: 1_000 };

program
  .description("Measures similar brands beside the published settings, and a large training")
  .argument("<data>", `a folder that holds ${SHOPS.map((shop) => `${shop}.jsonl`).join(", ")}`)
  .option("--descriptions <count>", "in the large training; 0 skips it", Number, 1_000_000)
  .option("--validation", "for choosing settings: leave out the brands that both shops have")
  .parse();
const [data = ""] = program.args;
const { descriptions, validation } = program.opts<{ descriptions: number; validation?: true }>();
const options = { minProducts: DEFAULT_MIN_PRODUCTS, seed: 1 };

function judge(what: string, holds: boolean): void {
  console.log(`${what}: ${holds ? "met" : "MISSED"}`);
  if (!holds) process.exitCode = 1;
}

// First, so that the peak is this training's alone.
if (descriptions > 0 && !validation) {
  const real = productsOf(data, "myntra");
  const { report, file } = await learnBrands(() => madeUp(real, descriptions), options);
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const megabytes = Math.round((maxRSS * 1024) / 1e6);
  const seconds = Math.round((userCPUTime + systemCPUTime) / 1e6);
  console.log(
    `${report.products} descriptions, ${report.brands} brands: ${megabytes} MB at the peak, ${seconds} s of CPU, a model of ${Math.round((file?.length ?? 0) / 1e6)} MB`,
  );
  judge(`under ${TARGETS.megabytes} MB`, megabytes < TARGETS.megabytes);
}

const women = await brandsIn(productsOf(data, "netaporter"));
const men = await brandsIn(productsOf(data, "mrporter"));
if (validation) {
  const shops = [
    ["netaporter", women, men],
    ["mrporter", men, women],
  ] as const;
  for (const [shop, own, other] of shops) {
    const unshared = own.filter((brand) => !isAmong(other)(brand));
    await acrossShops(`${shop}, split by garment`, ...splitByGarment(unshared));
  }
  process.exit();
}
const first = await acrossShops("netaporter in mrporter", women, men);
await acrossShops("mrporter in netaporter", men, women);
judge(`first ${TARGETS.first} of the time, netaporter in mrporter`, first >= TARGETS.first);

for (const shop of SHOPS) {
  const products = productsOf(data, shop);
  const { evaluation } = (await learnBrands(() => products, options)).report;
  const { brands, ...figures } = evaluation ?? {};
  console.log(`${shop}: one half finds the other, among ${brands} brands`);
  console.table(figures);
}
