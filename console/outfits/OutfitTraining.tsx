import { MenuItem, TextField } from "@mui/material";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { admin, ofProfile, withQuery } from "../api/admin.ts";
import { type Outcome, useApi } from "../api/hooks.ts";
import type { OutfitModels, OutfitUpload } from "../api/types.ts";
import { VersioningQuestion, versioningAnswer } from "../jobs/Backfill.tsx";
import { ActionButton } from "../layout/ActionDialog.tsx";
import { Bars } from "../layout/Bars.tsx";
import { FileField, fileIn } from "../layout/FileField.tsx";
import { count, counted } from "../layout/format.ts";
import { TrainedModels } from "../models/TrainedModels.tsx";

const PROBLEMS_TOLD = 3;
const ENCODINGS = {
  "utf-8": "UTF-8",
  "utf-16": "UTF-16 (Unicode text)",
  "windows-1252": "Western European (Windows-1252)",
  "windows-1250": "Central European (Windows-1250)",
  "windows-1251": "Cyrillic (Windows-1251)",
  "windows-1254": "Turkish (Windows-1254)",
  shift_jis: "Japanese (Shift JIS)",
  gb18030: "Simplified Chinese (GB18030)",
  big5: "Traditional Chinese (Big5)",
  "euc-kr": "Korean (EUC-KR)",
};

export const useOutfitModels = (profile: string): UseQueryResult<OutfitModels> =>
  useApi(ofProfile(profile, "outfits", "models"));

async function upload(profile: string, form: FormData): Promise<Outcome> {
  const path = withQuery(ofProfile(profile, "outfits", "upload"), {
    ...versioningAnswer(form),
    encoding: form.get("encoding"),
  });
  const { lines_left_out: leftOut, problems } = await admin<OutfitUpload>(path, {
    body: fileIn(form),
  });
  const causes = problems
    .slice(0, PROBLEMS_TOLD)
    .map(({ line, cause }) => (line ? `Line ${line}: ${cause}` : cause));
  return { warnings: leftOut > 0 ? [`${counted(leftOut, "line")} left out.`, ...causes] : [] };
}

export const UploadButton = ({ profile }: { profile: string }): ReactElement => (
  <ActionButton
    label="Upload outfits"
    button={{ variant: "contained" }}
    title="Learn from outfits"
    about="A .csv or .jsonl file with the product ids of each outfit, and its style if you have one. It takes at least 100 outfits. The first model goes into use by itself."
    confirm="Start"
    done="Training has started"
    act={(form) => upload(profile, form)}
  >
    <FileField label="File of outfits" />
    <TextField select name="encoding" label="Encoding" defaultValue="utf-8">
      {Object.entries(ENCODINGS).map(([value, label]) => (
        <MenuItem key={value} value={value}>
          {label}
        </MenuItem>
      ))}
    </TextField>
    <VersioningQuestion profile={profile} />
  </ActionButton>
);

function dataOf({
  backend,
  outfits,
  products,
  unknown_ids: unknown,
}: OutfitModels["models"][number]["report"]): string {
  const strangers =
    unknown.count > 0
      ? ` Unknown ids: ${count(unknown.count)}, such as ${unknown.examples[0]}.`
      : "";
  return `From ${counted(outfits.training, "outfit")} of ${counted(products, "product")}, and tested on ${count(outfits.held_out)} others.${strangers} Back end: ${backend}.`;
}

export const OutfitTraining = ({
  profile,
  models,
}: { profile: string } & Pick<OutfitModels, "models">): ReactElement => (
  <TrainedModels profile={profile} kind="outfits" models={models} about={dataOf}>
    {({ fill_in_the_blank: blank, pairs, styles }) => (
      <>
        <Bars
          title="Picks the missing piece among four"
          shares={{
            Model: blank.model,
            "Nearest photo": blank.cosine,
            Popularity: blank.popularity,
            Chance: 0.25,
          }}
        />
        {pairs && (
          <Bars
            title="Prefers the real partner"
            shares={{ Model: pairs.model, "Count tables": pairs.count_tables, Chance: 0.5 }}
          />
        )}
        {styles && (
          <Bars
            title="Names the style"
            shares={{
              Model: styles.style_vector,
              "Raw embedding": styles.raw_embedding,
              Commonest: styles.commonest,
            }}
          />
        )}
      </>
    )}
  </TrainedModels>
);
