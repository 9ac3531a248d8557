import type { Command } from "commander";

type Entry = [name: string, summary: string, load: () => Promise<Command>];

const from =
  <Name extends string>(load: () => Promise<Record<Name, () => Command>>, name: Name) =>
  async (): Promise<Command> =>
    (await load())[name]();

const audits = () => import("./audits.ts");
const backup = () => import("./backup.ts");
const brands = () => import("./brands.ts");
const codebooks = () => import("./codebooks.ts");
const color = () => import("./color.ts");
const demo = () => import("../demo.ts");
const doctor = () => import("../doctor/command.ts");
const duplicates = () => import("./duplicates.ts");
const failures = () => import("./failures.ts");
const importing = () => import("./import.ts");
const jobs = () => import("./jobs.ts");
const models = () => import("./models.ts");
const monitoring = () => import("./monitoring.ts");
const outfits = () => import("./outfits.ts");
const profiles = () => import("./profiles.ts");
const rawApi = () => import("./api.ts");
const rewrites = () => import("./rewrites.ts");
const search = () => import("./search.ts");
const serve = () => import("../serve.ts");
const status = () => import("./status.ts");

/** By their headings in --help. */
export const COMMANDS: Record<string, Entry[]> = {
  Start: [
    ["demo", "try it, with an Elasticsearch of its own", from(demo, "demoCommand")],
    ["serve", "run the sidecar", from(serve, "serveCommand")],
    ["doctor", "check the model, the cluster and privileges", from(doctor, "doctorCommand")],
  ],
  Index: [
    ["indices", "list the indices that the sidecar sees", from(profiles, "indicesCommand")],
    ["profiles", "keep profiles in a file, or delete one", from(profiles, "profilesCommand")],
    ["import", "index a catalogue file or a folder of photos", from(importing, "importCommand")],
    ["backfill", "enrich the products that are indexed", from(rewrites, "backfillCommand")],
    ["refresh", "pick up images replaced behind their URL", from(rewrites, "refreshCommand")],
    ["remove", "strip what Lookalike added", from(rewrites, "removeCommand")],
    ["failures", "list and retry failed images", from(failures, "failuresCommand")],
  ],
  Search: [
    ["search", "find products by photo or description", from(search, "searchCommand")],
    ["analyze", "print a photo's color, vector and tokens", from(search, "analyzeCommand")],
    ["outfit", "score and explain an outfit", from(outfits, "outfitCommand")],
    ["brands", "find similar brands, and train their model", from(brands, "brandsCommand")],
  ],
  Improve: [
    ["color", "see, train and correct color tags", from(color, "colorCommand")],
    ["outfits", "learn what goes with what", from(outfits, "outfitsCommand")],
    ["models", "list and change embedding models", from(models, "modelsCommand")],
    ["duplicates", "find near-identical images", from(duplicates, "duplicatesCommand")],
    ["placeholders", 'mark "no photo" images', from(duplicates, "placeholdersCommand")],
  ],
  Precision: [
    ["audit", "measure precision against exact search", from(audits, "auditCommand")],
    ["audits", "list the audits, or print one", from(audits, "auditsCommand")],
    ["schedule", "set the target, and when audits run", from(audits, "scheduleCommand")],
    ["tune", "find the fastest plan that holds the target", from(audits, "tuneCommand")],
    ["plans", "print the plans of the latest tuning", from(audits, "plansCommand")],
    ["codebooks", "train, switch and export codebooks", from(codebooks, "codebooksCommand")],
  ],
  Operate: [
    ["status", "count each index's products by state", from(status, "statusCommand")],
    ["health", "tell whether the sidecar and its models work", from(monitoring, "healthCommand")],
    ["jobs", "list, watch and cancel jobs", from(jobs, "jobsCommand")],
    ["latency", "print latency by stage", from(monitoring, "latencyCommand")],
    ["changes", "list who changed what", from(monitoring, "changesCommand")],
    ["sidecars", "list the primary and its followers", from(monitoring, "sidecarsCommand")],
    ["backup", "save the sidecar's state", from(backup, "backupCommand")],
    ["restore", "put a backup in place", from(backup, "restoreCommand")],
    ["api", "call any admin route", from(rawApi, "apiCommand")],
  ],
};
