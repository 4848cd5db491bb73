import { useLayoutEffect, useRef } from "preact/hooks";
import { useAsk } from "../../data/ask";
import type { Excerpt } from "../../data/types";
import { Await, Warnings } from "../../parts/states";
import { cardHref, href, type Params } from "../../route";
import { count } from "../../words";
import { Code } from "./code";
import { Markdown } from "./markdown";

export function ReadView({ params: { id = "", line } }: { params: Params }) {
  return <Reader id={id} line={Number(line) || undefined} hasOutline />;
}

interface Props {
  id: string;
  line?: number;
  /** To mark in the cited place. */
  words?: string[];
  hasOutline?: boolean;
}

/** A file, opened at the cited place. */
export function Reader({ id, line, words = [], hasOutline }: Props) {
  const asked = useAsk("passages", { node: id, line });
  const sheet = useRef<HTMLElement>(null);
  const place = asked.isWaiting ? undefined : `${id} ${line}`;
  useLayoutEffect(() => {
    const cited = sheet.current?.querySelector(".cited");
    if (cited) cited.scrollIntoView({ block: "center" });
    else if (place) sheet.current?.scrollTo(0, 0);
  }, [place]);
  useLayoutEffect(() => highlight(sheet.current?.querySelector(".cited"), words));
  return (
    <Await asked={asked} choose={(id) => href("read", { id })}>
      {(text) => {
        const here = text.outline.findLast((part) => part.line <= (text.cited ?? 0));
        const at = (line: number) => href("read", { id: text.id, line });
        return (
          <div class="reader">
            <header>
              <span class="cite">{text.id}</span>
              <a class="button" href={cardHref(id === text.id ? (here?.id ?? id) : id)}>
                Card
              </a>
              <a class="button" href={href("map", { node: id })}>
                On the map
              </a>
            </header>
            <article ref={sheet} class={text.format === "code" || text.grids.length > 0 ? "wide" : undefined}>
              <Warnings of={text} />
              {text.earlier !== null && (
                <a class="button" href={at(text.earlier)}>
                  Earlier text
                </a>
              )}
              <Body text={text} />
              {text.later !== null && (
                <a class="button" href={at(text.later)}>
                  Later text
                </a>
              )}
            </article>
            {hasOutline && text.outline.length > 1 && (
              <nav aria-label="Outline">
                {text.outline.map((part) => (
                  <a
                    key={part.id}
                    href={at(part.line)}
                    style={{ "--depth": part.depth }}
                    aria-current={part === here || undefined}
                  >
                    {part.title}
                  </a>
                ))}
              </nav>
            )}
          </div>
        );
      }}
    </Await>
  );
}

const VERBATIM = ["code", "text", "rst", "json", "yaml", "toml", "data"];

function Body({ text }: { text: Excerpt }) {
  if (text.grids.length > 0)
    return (
      <>
        {text.grids.map((grid) => (
          <Grid key={grid.table} grid={grid} />
        ))}
      </>
    );
  if (!VERBATIM.includes(text.format ?? "text")) return <Markdown text={text} />;
  const source = text.pieces.map((piece) => piece.text).join("");
  return (
    <Code
      source={source}
      path={text.format === "code" ? text.id : null}
      first={text.pieces[0]?.line ?? 1}
      cited={text.cited}
    />
  );
}

function Grid({ grid: { table, size, columns, rows } }: { grid: Excerpt["grids"][number] }) {
  return (
    <>
      <h2>
        {table}{" "}
        <small class="faint">
          {rows.length < size && `${rows.length} of `}
          {count(size, "row")}
        </small>
      </h2>
      <div class="grid">
        <table>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column}>{column}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ id, is_cited, cells }) => (
              <tr key={id} class={is_cited ? "cited" : undefined}>
                {cells.map((cell, at) => (
                  <td key={columns[at]}>{at === 0 ? <a href={cardHref(id)}>{cell || "—"}</a> : cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

/** Marks words without touching the elements, which Preact owns. */
function highlight(within: Element | null | undefined, words: string[]): void {
  const ranges: Range[] = [];
  const walker = within && document.createTreeWalker(within, NodeFilter.SHOW_TEXT);
  for (let node = walker?.nextNode(); node; node = walker?.nextNode()) {
    const text = node.textContent ?? "";
    for (const word of new Set(words.filter(Boolean))) {
      for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
        const range = new Range();
        range.setStart(node, at);
        range.setEnd(node, at + word.length);
        ranges.push(range);
      }
    }
  }
  CSS.highlights?.set("match", new Highlight(...ranges));
}
