/** Trains the scorer and both sets of prototypes together: L_item + μ L_proto + ν L_nmf. */
import * as tf from "@tensorflow/tfjs";
import { mean, standardDeviation } from "simple-statistics";
import { createDealer, stepsFor } from "../../learning/batches.ts";
import type { Dense } from "../../learning/dense.ts";
import { joined, placeOfLargest } from "../../learning/dense.ts";
import {
  applyLayer,
  dataTimes,
  innerProducts,
  type Layer,
  learnLayers,
  plainLoss,
  randomLayer,
  tensorOf,
  weightsOf,
} from "../../learning/tensorflow.ts";
import { rowsOf } from "../../tokens/vectors.ts";
import { type Attribute, segmentsOf } from "../attributes.ts";
import { type Pairing, rivalsOf } from "../pairing.ts";
import type { KnownProduct } from "../product.ts";
import type { Paicm } from "../prototypes.ts";
import { pairScore, sidesOf, sigmoid } from "../scorer.ts";
import { type Counted, census } from "./census.ts";
import { type Run, seedFrom } from "./course.ts";
import { factorise, sharesFrom, startingPrototypes } from "./factors.ts";
import type { Two } from "./triples.ts";

const WIDTH = 64;
/** Of each kind. Twice the paper's, which knows only tops and bottoms. */
const MAX_PROTOTYPES = 120;
const MU = 1;
const NU = 0.1;
const PLAN = { passes: 3, batch: 256, min: 150, max: 1_000 };
const PAIRS_A_PROTOTYPE = 20;
/** Of each batch, this many pairs also move the prototypes. */
const FACTORISED = 64;
const COUNTED_PAIRS = 10_000;
/** In log odds. A scorer that has found nothing must not have its noise blown up. */
const MIN_SPREAD = 0.5;

export interface PairCourse {
  outfits: number[][];
  products: KnownProduct[];
  /** Of each product. */
  shares: Float32Array[];
  attributes: Attribute[];
  pairings: Pairing[];
  /** μ. A benchmark sets it to zero. */
  prototypeWeight?: number;
}

/** L_item, with every other pair of the batch as the stranger. The real pairs are on the diagonal. */
function rankingLoss(scores: Float32Array, slopes: Float32Array): number {
  const size = Math.sqrt(scores.length);
  let loss = 0;
  for (let at = 0; at < scores.length; at++) {
    const real = Math.floor(at / size) * (size + 1);
    const wrong = sigmoid((scores[at] as number) - (scores[real] as number));
    slopes[at] = (slopes[at] as number) + wrong / scores.length;
    slopes[real] = (slopes[real] as number) - wrong / scores.length;
    loss -= Math.log1p(1e-9 - wrong);
  }
  return loss / scores.length;
}

export async function fitPaicm(course: PairCourse, { random, progress }: Run): Promise<Paicm> {
  const { outfits, products, attributes, prototypeWeight = MU } = course;
  const segments = segmentsOf(attributes);
  const sharesAt = (item: number): Float32Array => course.shares[item] as Float32Array;
  const dealOutfits = createDealer(outfits, random);
  const dealPairs = (count: number): Two[] =>
    dealOutfits(count).map((outfit) => createDealer(outfit, random)(2) as Two);
  const strangers = (pairs: Two[]): Two[] =>
    pairs.map(([one], at) => [one, (pairs.at(at - 1) as Two)[1]]);
  // A pair is written with its commoner values first, or each prototype would be learnt twice.
  const ranks = course.shares.map((each) =>
    segments.reduce(
      (rank, { from, to }) => rank * (to - from) + placeOfLargest(each.subarray(from, to)),
      0,
    ),
  );
  const inOrder = (pair: Two): Two =>
    pair.toSorted((a, b) => (ranks[a] as number) - (ranks[b] as number)) as Two;
  const rowOf = (pair: Two): Float32Array => joined(inOrder(pair).map(sharesAt));

  const pairCount = outfits.reduce((sum, { length }) => sum + (length * (length - 1)) / 2, 0);
  const real = dealPairs(Math.min(COUNTED_PAIRS, pairCount));
  const count = Math.min(MAX_PROTOTYPES, Math.ceil(pairCount / PAIRS_A_PROTOTYPE));
  const start = (pairs: Two[]) =>
    startingPrototypes(pairs.slice(0, 40 * count).map(rowOf), count, seedFrom(random));
  function side(): Layer {
    const layer = randomLayer(sharesAt(0).length, WIDTH, seedFrom(random));
    // Large enough to bend the sigmoid, or a red shirt is no more than red plus shirt.
    tf.tidy(() => layer.matrix.assign(tf.mul(layer.matrix, Math.sqrt(sharesAt(0).length))));
    return layer;
  }
  const layers = {
    first: side(),
    second: side(),
    compatible: start(real),
    incompatible: start(strangers(real)),
  };

  const sides = (shares: tf.Tensor, kind: "data" | "learnt") =>
    [layers.first, layers.second].map((layer) =>
      tf.sub(tf.sigmoid(applyLayer(shares, layer, kind)), 0.5),
    ) as [tf.Tensor, tf.Tensor];

  /** The error of the factorisation, and the score of each pair's nearest prototype. */
  function represent(pairs: Two[], logs: tf.Tensor): { error: tf.Tensor; scores: tf.Tensor } {
    const shares = sharesFrom(logs, segments);
    const { error, nearest } = factorise(pairs.slice(0, FACTORISED).map(rowOf), shares);
    const [first, second] = sides(shares, "learnt");
    const crossed = tf.reverse(tf.reshape(second, [count, 2, -1]), 1);
    const terms = tf.mul(tf.reshape(first, [count, -1]), tf.reshape(crossed, [count, -1]));
    return { error, scores: dataTimes(nearest, tf.sum(terms, 1, true)) };
  }

  function loss(): tf.Scalar {
    const pairs = dealPairs(PLAN.batch);
    const one = sides(tensorOf(pairs.map(([item]) => sharesAt(item))), "data");
    const other = sides(tensorOf(pairs.map(([, item]) => sharesAt(item))), "data");
    const scores = innerProducts(tf.concat(one, 1), tf.concat(other.toReversed(), 1));
    const good = represent(pairs, layers.compatible.matrix);
    const poor = represent(strangers(pairs), layers.incompatible.matrix);
    return tf.addN([
      plainLoss(scores, rankingLoss),
      tf.mul(tf.mean(tf.softplus(tf.sub(poor.scores, good.scores))), prototypeWeight),
      tf.mul(tf.add(good.error, poor.error), NU),
    ]) as tf.Scalar;
  }

  const steps = stepsFor(pairCount, PLAN);
  const learnt = await learnLayers(layers, { steps, rate: 0.06, decay: 0.1, loss }, progress);
  const scorer = { first: learnt.first, second: learnt.second };

  const counted = (pair: Two): Counted => ({
    ids: inOrder(pair).map((item) => products[item]?.id) as Counted["ids"],
    shares: rowOf(pair),
    guessed: pair.some((item) => !products[item]?.category),
  });
  const pairs = { real: real.map(counted), random: strangers(real).map(counted) };
  const rowsIn = ({ matrix: { data, shape } }: Dense): Float32Array[] =>
    tf.tidy(() =>
      rowsOf(weightsOf(sharesFrom(tf.tensor(data, shape), segments)).data, data.length / count),
    );
  const wearable = strangers(real).filter((pair) => {
    const [one, other] = pair.map((item) => products[item]?.category);
    return !one || !other || !rivalsOf(course.pairings, one).includes(other);
  });
  const usual = (wearable.length > 0 ? wearable : real).map(([one, other]) =>
    pairScore(sidesOf(scorer, sharesAt(one)), sidesOf(scorer, sharesAt(other))),
  );
  return {
    scorer,
    scale: { middle: mean(usual), spread: Math.max(MIN_SPREAD, standardDeviation(usual)) },
    compatible: census("compatible", rowsIn(learnt.compatible), pairs),
    incompatible: census("incompatible", rowsIn(learnt.incompatible), pairs),
  };
}
