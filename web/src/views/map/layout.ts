// Where things go on the map. The same places and size always give the same picture.

import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { packEnclose, packSiblings } from "d3-hierarchy";
import type { Place } from "../../data/types";
import type { Size } from "../../parts/zoom";

export interface Disc {
  place: Place;
  x: number;
  y: number;
  r: number;
  inner: Disc[];
}

export interface Line {
  ends: [string, string];
  weight: number;
  isInferred: boolean;
  label?: string;
}

export type Layout = (places: Place[], lines: Line[], size: Size) => Disc[];

/** The share of the area that communities cover. */
const COVER = 0.3;
const LABEL_ROOM = 44;

export const byForce: Layout = (places, lines, size) => {
  const area = size.width * size.height;
  const share = (place: Place) => (place.inner.length > 0 ? place.size ** 0.75 : 0);
  const total = places.reduce((sum, place) => sum + share(place), 0);
  const radius = (place: Place) =>
    share(place) > 0 ? Math.max(16, Math.sqrt((COVER * area * share(place)) / total / Math.PI)) : dotRadius(place);
  const discs = places.map((place) => ({ place, r: radius(place), inner: [] as Disc[] }) as Disc);
  const room = total > 0 ? 40 : Math.min(80, 0.33 * Math.sqrt(area / Math.max(1, discs.length)));
  const heaviest = Math.max(1, ...lines.map((line) => line.weight));
  const springs = lines.map(({ ends, weight }) => ({ source: ends[0], target: ends[1], weight }));
  const wide = size.width / size.height;
  forceSimulation(discs)
    .force(
      "link",
      forceLink<Disc, (typeof springs)[number]>(springs)
        .id((disc) => disc.place.key)
        .distance(2 * room)
        .strength(({ weight }) => (total > 0 ? 0.02 : 0.35) + (0.1 * weight) / heaviest),
    )
    .force("charge", forceManyBody().strength(-4 * room))
    .force("collide", forceCollide<Disc>((disc) => (total > 0 ? disc.r + room : room)).iterations(3))
    .force(
      "x",
      forceX<Disc>().strength((disc) => (disc.place.is_outside ? 0 : 0.09 / wide)),
    )
    .force(
      "y",
      forceY<Disc>().strength((disc) => (disc.place.is_outside ? 0.02 : 0.09 * wide)),
    )
    .stop()
    .tick(300);
  return fitted(discs, size).map(filled);
};

/** The first place in the middle, and the others in an arc to each side. */
export function inWings(isLeft: (place: Place) => boolean): Layout {
  return ([middle, ...others], _, { width, height }) => {
    const wing = (places: Place[], side: number) =>
      places.map((place, at) => {
        const share = places.length === 1 ? 0 : (2 * at) / (places.length - 1) - 1;
        const reach = Math.min(height / 2 - LABEL_ROOM, places.length * 32);
        return disc(place, width / 2 + side * width * (0.36 - 0.12 * share ** 2), height / 2 + share * reach);
      });
    const centre = middle ? [{ ...disc(middle, width / 2, height / 2), r: 18 }] : [];
    return [
      ...centre,
      ...wing(others.filter(isLeft), -1),
      ...wing(
        others.filter((it) => !isLeft(it)),
        1,
      ),
    ];
  };
}

const dotRadius = ({ size, kind }: Place) => (kind === "community" ? 15 : Math.min(17, 5.5 + 1.5 * Math.sqrt(size)));

const disc = (place: Place, x: number, y: number): Disc => ({ place, x, y, r: dotRadius(place), inner: [] });

/** Spreads the discs over the area, and shrinks them if they would not fit. */
function fitted(discs: Disc[], { width, height }: Size): Disc[] {
  const [across, down] = [Math.min(70, width / 8), LABEL_ROOM + 12];
  const axis = (name: "x" | "y", length: number) => {
    const low = discs.reduce((a, b) => (b[name] - b.r < a[name] - a.r ? b : a));
    const high = discs.reduce((a, b) => (b[name] + b.r > a[name] + a.r ? b : a));
    const span = high[name] + high.r - low[name] + low.r;
    return { middle: low[name] - low.r + span / 2, scale: Math.min(1.5, length / span) };
  };
  if (discs.length === 0) return [];
  const [x, y] = [axis("x", width - 2 * across), axis("y", height - 2 * down)];
  return discs.map((disc) => ({
    ...disc,
    x: width / 2 + (disc.x - x.middle) * x.scale,
    y: height / 2 - 12 + (disc.y - y.middle) * y.scale,
    r: disc.r * (disc.place.inner.length > 0 ? Math.min(x.scale, y.scale, 1.15) : 1),
  }));
}

/** Packs what a community would open to into its disc. */
function filled(outer: Disc): Disc {
  const isGroup = (place: Place) => place.kind === "community";
  const packed = packSiblings(
    outer.place.inner.map((place) => ({ place, r: isGroup(place) ? Math.sqrt(place.size) : 1 })),
  );
  const scale = packed.length > 0 ? (0.92 * outer.r) / packEnclose(packed).r : 0;
  const inner = packed.map(({ place, x, y, r }) => ({
    ...disc(place, outer.x + x * scale, outer.y + y * scale),
    r: isGroup(place) ? 0.88 * r * scale : Math.min(0.7 * scale, 0.75 * dotRadius(place)),
  }));
  return { ...outer, inner };
}

export interface Label {
  text: string;
  x: number;
  y: number;
  fontSize: number;
  rows: number;
}

/** Each label that covers none before it. */
export function uncrowded<T extends Label>(labels: T[]): T[] {
  const halfWidth = (label: Label) => label.text.length * label.fontSize * 0.28 + 3;
  const isAbove = (a: Label, b: Label) => a.y + (a.rows - 1) * 15 + 3 < b.y - b.fontSize;
  const overlap = (a: Label, b: Label) =>
    Math.abs(a.x - b.x) < halfWidth(a) + halfWidth(b) && !isAbove(a, b) && !isAbove(b, a);
  const kept: T[] = [];
  for (const label of labels) if (!kept.some((other) => overlap(label, other))) kept.push(label);
  return kept;
}
