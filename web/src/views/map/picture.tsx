import type { ZoomTransform } from "d3-zoom";
import { useMemo, useState } from "preact/hooks";
import type { Place } from "../../data/types";
import { communityHue, kindHue } from "../../parts/bits";
import { type Size, Zoomable } from "../../parts/zoom";
import { count, shortened } from "../../words";
import { type Disc, type Layout, type Line, uncrowded } from "./layout";

interface Props {
  subject: string;
  places: Place[];
  lines: Line[];
  layout: Layout;
  /** The key of a place, or those of a line's ends. */
  chosen: string[];
  placeHref: (place: Place) => string;
  lineHref: (line: Line) => string;
}

/** Places and the lines between them. Each is a link, so the keyboard reaches it. */
export function Picture(props: Props) {
  return (
    <Zoomable label="Map" subject={props.subject}>
      {(size, transform) => <Drawing {...props} size={size} transform={transform} />}
    </Zoomable>
  );
}

const hueOf = ({ kind, key }: Place) => (kind === "community" ? communityHue(Number(key.slice(2))) : kindHue(kind));

function Drawing({
  places,
  lines,
  layout,
  chosen,
  placeHref,
  lineHref,
  size,
  transform,
}: Props & { size: Size; transform: ZoomTransform }) {
  const laidOut = useMemo(
    () => layout(places, lines, size),
    [JSON.stringify([places, lines]), size.width, size.height],
  );
  const [pointed, point] = useState<string>();
  // Communities grow with the zoom; things and words keep their size, so that more of them can be read.
  const zoomed = (disc: Disc): Disc => ({
    place: disc.place,
    x: transform.applyX(disc.x),
    y: transform.applyY(disc.y),
    r: disc.place.kind === "community" ? disc.r * transform.k : Math.min(disc.r * transform.k, Math.max(disc.r, 8)),
    inner: disc.inner.map(zoomed),
  });
  const discs = new Map(laidOut.map((disc) => [disc.place.key, zoomed(disc)]));
  const focus = [pointed, chosen.length === 1 ? chosen[0] : undefined].find((key) => key && discs.has(key));
  const isLit = ({ ends }: Line) => (focus ? ends.includes(focus) : ends.every((end) => chosen.includes(end)));
  const lit = new Set([focus, ...lines.filter(isLit).flatMap((line) => line.ends)]);
  const dimming = (key: string) => (focus && !lit.has(key) ? "dim" : "");
  const labelled = new Set(new Map(lines.map((line) => [line.label, line])).values());
  const heaviest = Math.max(8, ...lines.map((line) => line.weight));
  const backbone = strongest(lines.filter(({ ends }) => !ends.some((end) => discs.get(end)?.place.is_outside)));

  return (
    <svg width={size.width} height={size.height} aria-label="Places and their links">
      {lines.map((line) => {
        const [from, to] = line.ends.map((end) => discs.get(end));
        if (!from || !to) return null;
        const { path, x, y } = curve(from, to);
        const state = isLit(line) ? "lit" : focus || !backbone.has(line) ? "dim" : "";
        const name = `${from.place.title} and ${to.place.title}: ${line.label ?? count(line.weight, "link")}`;
        return (
          <a
            key={line.ends.join()}
            href={lineHref(line)}
            class={`line ${state}`}
            aria-label={name}
            tabindex={isLit(line) ? 0 : -1}
          >
            <title>{name}</title>
            <path d={path} class="reach" />
            <path
              d={path}
              class={line.isInferred ? "inferred" : undefined}
              stroke-width={1 + 5 * (line.weight / heaviest) ** 1.2 * Number(line.weight > 1)}
            />
            {line.label && (labelled.has(line) || isLit(line)) && (
              <text x={x} y={y + 4}>
                {line.label}
              </text>
            )}
          </a>
        );
      })}
      {[...discs.values()].map(({ place, x, y, r, inner }) => (
        <g
          key={place.key}
          class={`${hueOf(place)} ${dimming(place.key)}`}
          onPointerEnter={() => point(place.key)}
          onPointerLeave={() => point(undefined)}
        >
          <a href={placeHref(place)} aria-label={place.title} aria-current={chosen.includes(place.key) || undefined}>
            <title>{[place.title, place.keywords.join(", ")].filter(Boolean).join("\n")}</title>
            <circle
              cx={x}
              cy={y}
              r={r}
              class={place.is_outside ? "outside" : inner.length > 0 ? "community" : "thing"}
            />
          </a>
          {inner.map(({ place, x, y, r }) => (
            <a key={place.key} href={placeHref(place)} tabindex={-1}>
              <title>{place.title}</title>
              <circle cx={x} cy={y} r={r} class={place.kind === "community" ? "inner" : "thing"} />
            </a>
          ))}
        </g>
      ))}
      {labels([...discs.values()], lit).map(({ place, owner, text, x, y, fontSize, rows }) => (
        <text
          key={place.key}
          x={x}
          y={y}
          font-size={fontSize}
          class={`label ${dimming(owner)} ${rows > 1 ? "main" : ""} ${place.is_outside ? "beyond" : ""}`}
        >
          {text}
          {rows > 1 && (
            <tspan x={x} dy={15}>
              {count(place.size, "thing")}
            </tspan>
          )}
        </text>
      ))}
    </svg>
  );
}

/** Each place's few heaviest lines. The rest are faint until it is pointed at. */
function strongest(lines: Line[]): Set<Line> {
  const PER_PLACE = 2;
  const drawn = new Map<string, number>();
  const isWanted = ({ ends }: Line) => {
    const before = ends.map((end) => drawn.get(end) ?? 0);
    for (const end of ends) drawn.set(end, (drawn.get(end) ?? 0) + 1);
    return Math.min(...before) < PER_PLACE;
  };
  return new Set(lines.toSorted((a, b) => b.weight - a.weight).filter(isWanted));
}

function curve(from: Disc, to: Disc) {
  const BEND = 0.08;
  const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
  const [dx, dy] = [(to.y - from.y) * BEND, (from.x - to.x) * BEND];
  return { path: `M${from.x} ${from.y}Q${x + dx} ${y + dy} ${to.x} ${to.y}`, x: x + dx / 2, y: y + dy / 2 };
}

function labels(discs: Disc[], lit: Set<string | undefined>) {
  const label = ({ place, x, y, r }: Disc, owner: string, most: number, fontSize: number, rows = 1) => ({
    place,
    owner,
    x,
    y: y + r + fontSize + 3,
    fontSize,
    rows,
    text: shortened(place.title, most),
  });
  const outer = discs
    .toSorted((a, b) => Number(lit.has(b.place.key)) - Number(lit.has(a.place.key)))
    .map((disc) =>
      disc.inner.length > 0 ? label(disc, disc.place.key, 30, 13.5, 2) : label(disc, disc.place.key, 28, 12),
    );
  const inner = discs.flatMap(({ place, inner, r }) => {
    const hasRoom = (disc: Disc) => (disc.place.kind === "community" ? disc.r > 34 : r / Math.sqrt(inner.length) > 32);
    return inner
      .filter(hasRoom)
      .map((disc) =>
        disc.place.kind === "community"
          ? { ...label(disc, place.key, Math.floor(disc.r / 3), 11), y: disc.y + 4 }
          : label(disc, place.key, 18, 10.5),
      );
  });
  return uncrowded([...outer, ...inner]);
}
