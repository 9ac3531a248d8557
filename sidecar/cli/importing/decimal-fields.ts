import type { Catalogue } from "../../catalogue/catalogue.ts";
import { Refusal, undefinedIfAbsent } from "../refusal.ts";
import type { SidecarClient } from "../sidecar-client.ts";

type FieldMappings = Record<
  string,
  { mappings: Record<string, { mapping: Record<string, { type?: string }> }> }
>;

const WHOLE_NUMBER_TYPES = ["long", "integer", "short", "byte", "unsigned_long"];

/**
 * Elasticsearch maps a new field by its first value, so after 20 it indexes 19.99 as 19.
 * Maps fields that hold both kinds ahead of the first write, and warns where it is too late.
 */
export async function protectDecimals(
  client: SidecarClient,
  index: string,
  { fields }: Catalogue,
): Promise<string[]> {
  const decimals = [...fields.keys()].filter((field) => fields.get(field)?.has("decimal"));
  if (decimals.length === 0) return [];
  const base = `/${encodeURIComponent(index)}`;
  const lookUp = () =>
    client.cluster<FieldMappings>("GET", `${base}/_mapping/field/*`).catch(undefinedIfAbsent);
  const mixed = decimals.filter((field) => {
    const kinds = [...(fields.get(field) ?? [])];
    // A field that starts with text is mapped as text, which loses nothing.
    return kinds.includes("integer") && kinds[0] !== "text";
  });
  try {
    let mappings = await lookUp();
    if (!mappings && mixed.length > 0) {
      // Created bare, so that what an index template says about these fields stands.
      await client.cluster("PUT", base);
      mappings = await lookUp();
    }
    const typesOf = (field: string) =>
      Object.values(mappings ?? {}).flatMap((one) =>
        Object.values(one.mappings[field]?.mapping ?? {}).map(({ type }) => type ?? ""),
      );
    const unmapped = mixed.filter((field) => typesOf(field).length === 0);
    if (unmapped.length > 0) {
      const properties = Object.fromEntries(unmapped.map((field) => [field, { type: "float" }]));
      await client.cluster("PUT", `${base}/_mapping`, { properties });
    }
    return decimals
      .filter((field) => typesOf(field).some((type) => WHOLE_NUMBER_TYPES.includes(type)))
      .map((field) => `${index} maps ${field} as a whole number, so filters ignore its decimals`);
  } catch (error) {
    if (!(error instanceof Refusal) || error.status === 401) throw error;
    return [`Could not check that ${index} keeps the decimals of ${decimals}: ${error.message}`];
  }
}
