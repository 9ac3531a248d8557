import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { admin, ofProfile, withQuery } from "../api/admin.ts";
import { type Outcome, useTell } from "../api/hooks.ts";
import type { Guessed } from "../api/types.ts";

/** A color, null for no tag, or undefined to leave the product to the model. */
export type Answer = string | null | undefined;

interface Step {
  product: Guessed;
  answer: Answer;
}

export interface Queue {
  /** Those still to look at, the present one first. */
  waiting: Guessed[];
  done: Step[];
  answer(answer: Answer): void;
  undo(): void;
}

const keyOf = ({ index, id }: Guessed): string => `${index}/${id}`;

/** Moves on at once, and saves in order behind. A product whose answer was not saved comes back. */
export function useCorrections(profile: string, sample: Guessed[]): Queue {
  // The sample is read again after every job, which must not reorder what someone is working through.
  const [products] = useState(() => sample.filter(({ correction }) => correction === undefined));
  const [done, setDone] = useState<Step[]>([]);
  const tell = useTell();
  const { mutate: save } = useMutation({
    scope: { id: "corrections" },
    mutationFn({ product: { index, id }, answer }: Step): Promise<Outcome> {
      const path = withQuery(ofProfile(profile, "color", "corrections"), { id, index });
      return admin(
        path,
        answer === undefined ? { method: "DELETE" } : { method: "PUT", body: { color: answer } },
      );
    },
    onSuccess: ({ warnings = [] }) => warnings.length > 0 && tell(warnings.join("\n"), "warning"),
    onError({ message }, step) {
      tell(`${step.product.id} was not saved: ${message}`, "error");
      setDone((steps) => steps.filter((each) => each !== step));
    },
  });
  const seen = new Set(done.map(({ product }) => keyOf(product)));
  const waiting = products.filter((product) => !seen.has(keyOf(product)));
  return {
    waiting,
    done,
    answer(answer) {
      const [product] = waiting;
      if (!product) return;
      const step = { product, answer };
      setDone([...done, step]);
      if (answer !== undefined) save(step);
    },
    undo() {
      const last = done.at(-1);
      setDone(done.slice(0, -1));
      if (last && last.answer !== undefined) save({ ...last, answer: undefined });
    },
  };
}
