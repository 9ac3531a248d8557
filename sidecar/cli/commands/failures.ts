import type { Command } from "commander";
import type { Failures } from "../../api/products.ts";
import { LookalikeError } from "../../errors.ts";
import type { FailureGroup } from "../../images/failure-groups.ts";
import type { ProductCards } from "../../profiles/product-cards.ts";
import { commandGroup, type Place, profileCommand } from "../command.ts";
import { jobCommand } from "../job-command.ts";
import { withPaging, withWriteOptions } from "../options.ts";
import { moreThan, show, table } from "../terminal.ts";

type Choice = { host?: string; cause?: string };

/** Groups are made from at most this many errors, so one page holds them all. */
const ALL_GROUPS = 1_000;

async function chosenGroups({ client, path, flags }: Place<Choice>): Promise<FailureGroup[]> {
  const { groups } = await client.admin<Failures>("GET", `${path}/failures?size=${ALL_GROUPS}`);
  const has = (text: string | null, part = ""): boolean =>
    (text ?? "").toLowerCase().includes(part.toLowerCase());
  return groups.filter(({ host, cause }) => has(host, flags.host) && has(cause, flags.cause));
}

const chosenErrors = async (place: Place<Choice>): Promise<string[]> =>
  (await chosenGroups(place)).flatMap(({ errors }) => errors);

async function list(place: Place<Choice>): Promise<void> {
  const groups = await chosenGroups(place);
  const rows = groups.map(({ products, host, cause }) => [products, host ?? "-", cause]);
  show(place.flags, groups, () => table(rows));
}

async function listProducts(place: Place<Choice & { from?: number; size?: number }>) {
  const { client, path, flags } = place;
  const [errors, { index, from, size }] = [await chosenErrors(place), flags];
  const reply: ProductCards =
    errors.length > 0
      ? await client.admin("POST", `${path}/products`, { errors, index, from, size })
      : { total: 0, products: [] };
  show(flags, reply, ({ total, products }) => [
    ...table(products.map(({ index, id, error }) => [index, id, error ?? ""])),
    ...moreThan(products, total),
  ]);
}

async function retried(place: Place<Choice>): Promise<object> {
  if (!place.flags.host && !place.flags.cause)
    return { query: { term: { "lookalike.state": "failed" } } };
  const errors = await chosenErrors(place);
  if (errors.length === 0)
    throw new LookalikeError("not_found", "No failure matches. See: lookalike failures");
  return { host: undefined, cause: undefined, query: { terms: { "lookalike.error": errors } } };
}

export function failuresCommand(): Command {
  const commands = [
    profileCommand("list", "count the profile's failed products by cause and host", list),
    withPaging(profileCommand("products", "list the failed products", listProducts)),
    withWriteOptions(jobCommand("retry", "backfill", "fetch their images again", retried)),
  ].map((command) =>
    command
      .option("--host <text>", "only where the host has this in it")
      .option("--cause <text>", "only where the cause has this in it"),
  );
  return commandGroup("failures", commands, "list");
}
