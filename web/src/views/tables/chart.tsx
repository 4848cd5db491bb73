import { useState } from "preact/hooks";
import type { Rows } from "../../data/types";
import { Panel } from "../../parts/bits";
import { figure, sentence } from "../../words";

interface Point {
  key: number;
  label: string;
  value: number;
}

const MOST_BARS = 24;
const DATE = /^\d{4}-\d\d(-\d\d)?/;

/** A numeric column by the first other one: a line over dates, and otherwise bars. */
export function Chart({ result: { columns, rows } }: { result: Rows }) {
  const [picked, pick] = useState("");
  const positions = [...columns.keys()];
  const measures = positions.filter(
    (at) => rows.some((row) => typeof row[at] === "number") && rows.every((row) => typeof row[at] !== "string"),
  );
  const by = positions.find((at) => !measures.includes(at)) ?? measures.shift();
  const measure = measures.find((at) => columns[at] === picked) ?? measures[0];
  if (by === undefined || measure === undefined || rows.length < 2) return null;
  const points = rows.flatMap((row, key) =>
    row[measure] === null ? [] : [{ key, label: String(row[by] ?? "(none)"), value: Number(row[measure]) }],
  );
  const isSeries =
    new Set(points.map(({ label }) => label)).size > 2 &&
    points.every(({ label }) => DATE.test(label) && Date.parse(label));
  // A whole table is no summary: its first bars would only push it off the screen.
  if (!isSeries && columns.length > 4) return null;
  const choice = measures.length > 1 && (
    <select aria-label="Column to chart" value={columns[measure]} onChange={(event) => pick(event.currentTarget.value)}>
      {measures.map((at) => (
        <option key={at}>{columns[at]}</option>
      ))}
    </select>
  );
  return (
    <Panel title={sentence(`${columns[measure]} by ${columns[by]}`)} action={choice}>
      {isSeries ? <Series points={points} /> : <Bars points={points} />}
    </Panel>
  );
}

/** From 0 to 100, on an axis that includes zero. */
function scale(points: Point[]) {
  const values = points.map((point) => point.value);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  return { low, high, percent: (value: number) => (100 * (value - low)) / (high - low || 1) };
}

function Bars({ points }: { points: Point[] }) {
  const shown = points.slice(0, MOST_BARS);
  const { percent } = scale(shown);
  return (
    <>
      <dl class="bars">
        {shown.map(({ key, label, value }) => (
          <div key={key}>
            <dt>{label}</dt>
            <dd>
              <i
                style={{
                  marginLeft: `${percent(Math.min(0, value))}%`,
                  width: `${Math.abs(percent(value) - percent(0))}%`,
                }}
              />
            </dd>
            <dd>{figure(value)}</dd>
          </div>
        ))}
      </dl>
      {points.length > MOST_BARS && (
        <p class="faint">
          The first {MOST_BARS} of {figure(points.length)}.
        </p>
      )}
    </>
  );
}

function Series({ points }: { points: Point[] }) {
  const timed = points.map((point) => ({ ...point, time: Date.parse(point.label) })).sort((a, b) => a.time - b.time);
  const [{ low, high, percent }, first, last] = [scale(points), timed[0], timed.at(-1)];
  if (!first || !last) return null;
  const placed = timed.map((point) => ({
    ...point,
    x: (100 * (point.time - first.time)) / (last.time - first.time),
    y: 100 - percent(point.value),
  }));
  return (
    <div class="series">
      <p>
        <span>{figure(high)}</span>
        <span>{figure(low)}</span>
      </p>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-label="Line chart">
        <polyline points={placed.map(({ x, y }) => `${x},${y}`).join(" ")} />
        {placed.map(({ key, x, y, label, value }) => (
          <path key={key} d={`M${x} ${y}h0`}>
            <title>{`${label}: ${figure(value)}`}</title>
          </path>
        ))}
      </svg>
      <p>
        <span>{first.label}</span>
        <span>{last.label}</span>
      </p>
    </div>
  );
}
