import { basename } from "node:path";
import { shellQuoted } from "../shell.ts";

/** How to reach a demo that is serving. `--json` prints it as it is. */
export interface Invitation {
  url: string;
  console: string;
  index: string;
  /** A file or a URL to search by. */
  photo: string;
  /** Absent when it is the user's own. */
  admin_token?: string;
  /** The demo's own Elasticsearch. */
  upstream?: string;
}

const WITH_DRAWINGS = [
  "search --id red-floral-dress --mode goes_with",
  "outfit blue-striped-t-shirt green-plain-trousers pink-plain-sneaker",
  "brands 'maison chimere'",
];

/** An installed program may be on no PATH, and a clone has only its npm script. */
function ownCommand(): string {
  const program = process.argv[1] ?? "";
  return basename(program) === "lookalike" ? shellQuoted(program) : "npm run -s lookalike --";
}

export function inviteInWords(invitation: Invitation, hasDrawings: boolean): string {
  const { url, index, photo, admin_token } = invitation;
  const search = `search ${shellQuoted(photo)}`;
  const suggestions = hasDrawings
    ? [`${search} --filter 'colour:red AND price:<40'`, ...WITH_DRAWINGS]
    : [search];
  return `
Open the console:

  ${invitation.console}

The sidecar is on ${url}. Try it from another terminal, with this photo or your own:

${suggestions.map((each) => `  ${ownCommand()} ${each} --index ${index} --url ${url}`).join("\n")}
${admin_token ? `\nFor import and the admin routes: export LOOKALIKE_ADMIN_TOKEN=${admin_token}` : ""}
Ctrl-C stops everything.`;
}
