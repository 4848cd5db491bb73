import { useLayoutEffect, useRef } from "preact/hooks";
import { useAsk } from "../data/ask";
import { keepsake } from "../data/keepsake";
import type { Hit } from "../data/types";
import { canRead, Kind, More } from "../parts/bits";
import { Icon } from "../parts/icon";
import { Await, Empty, Warnings } from "../parts/states";
import { amend, cardHref, citedFile, go, href, type Params } from "../route";
import { Reader } from "./reader/reader";

const KINDS = { "": "All", "document,section,attachment": "Documents", row: "Rows", code: "Code" };
const PAGE = 12;

export function Search({ params }: { params: Params }) {
  const { q = "", kind = "", n } = params;
  const [limit, box] = [Number(n) || PAGE, useRef<HTMLInputElement>(null)];
  const found = useAsk("search", q.trim() ? { query: q, limit, kind: kind ? kind.split(",") : [] } : null);
  const hits = found.reply?.hits ?? [];
  const at = Math.min(Number(params.at) || 0, hits.length - 1);
  const [chosen, here] = [hits[at], (change: Params) => href("search", { ...params, ...change })];
  useLayoutEffect(() => box.current?.focus(), []);
  useLayoutEffect(() => document.querySelector(".hits [aria-current]")?.scrollIntoView({ block: "nearest" }), [at]);

  const press = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) amend(here({ at: String(Math.max(0, Math.min(at + step, hits.length - 1))) }));
    else if (event.key === "Enter" && chosen) go(opening(chosen));
    else if (event.key === "Escape") box.current?.blur();
    else return;
    event.preventDefault();
  };
  // On a narrow screen there is no reader beside the hits, so a click leaves them.
  const choose = (event: MouseEvent, position: number) => {
    if (event.ctrlKey || event.metaKey || !document.querySelector<HTMLElement>(".preview")?.offsetWidth) return;
    event.preventDefault();
    if (position === at && chosen) go(opening(chosen));
    else amend(here({ at: String(position) }));
  };
  return (
    <div class="search">
      <div class="results">
        <search>
          <Icon name="search" />
          <input
            id="question"
            ref={box}
            type="search"
            aria-label="Search"
            placeholder="Ask, or type a name"
            autocomplete="off"
            value={q}
            onKeyDown={press}
            onInput={(event) => amend(href("search", { q: event.currentTarget.value, kind }))}
          />
        </search>
        {!keepsake && (
          <nav class="chips" aria-label="Kinds">
            {Object.entries(KINDS).map(([kinds, title]) => (
              <a key={title} href={href("search", { q, kind: kinds })} aria-current={kinds === kind || undefined}>
                {title}
              </a>
            ))}
          </nav>
        )}
        {q.trim() ? (
          <Await asked={found}>
            {(reply) => (
              <div class="hits" aria-busy={found.isWaiting}>
                <Warnings of={reply} />
                {hits.length === 0 && (
                  <Empty icon="search" title="Nothing matches">
                    {reply.did_you_mean ? (
                      <a href={here({ q: reply.did_you_mean })}>Search for “{reply.did_you_mean}”</a>
                    ) : (
                      "Try other words, or fewer."
                    )}
                  </Empty>
                )}
                <ol>
                  {hits.map((hit, position) => (
                    <li key={hit.id + hit.line}>
                      <a
                        href={opening(hit)}
                        title={hit.via}
                        aria-current={position === at || undefined}
                        onClick={(event) => choose(event, position)}
                      >
                        <strong>{hit.title.replaceAll(" > ", " › ")}</strong> <Kind kind={hit.kind} />
                        <Quote hit={hit} />
                        <span class="cite">{hit.location}</span>
                      </a>
                    </li>
                  ))}
                  <More count={reply.omitted} to={here({ n: String(limit * 3) })} />
                </ol>
              </div>
            )}
          </Await>
        ) : (
          <Empty icon="search" title="Results follow as you type">
            <kbd>↑</kbd> <kbd>↓</kbd> choose one, and <kbd>Enter</kbd> opens it. Put a phrase in quotes to match it
            exactly.
          </Empty>
        )}
      </div>
      {chosen && canRead && (
        <div class="preview">
          <Reader {...place(chosen)} words={marked(chosen).filter((_, at) => at % 2)} />
        </div>
      )}
    </div>
  );
}

const place = (hit: Hit) => (hit.kind === "row" ? { id: hit.id } : { id: citedFile(hit), line: hit.line });

const opening = (hit: Hit) => (canRead && hit.kind !== "row" ? href("read", place(hit)) : cardHref(hit.id));

/** The quote in pieces, of which every second is a match. */
function marked({ text, marks }: Hit): string[] {
  const [bytes, cuts] = [new TextEncoder().encode(text), [0, ...marks.flat()]];
  return cuts.map((start, at) => new TextDecoder().decode(bytes.slice(start, cuts[at + 1])));
}

function Quote({ hit }: { hit: Hit }) {
  const isProse = ["document", "section", "attachment"].includes(hit.kind);
  const tidy = (piece: string) => (isProse ? piece.replace(/^#+ |\*\*|\[\[|\]\]|`/gm, "") : piece);
  return <p>{marked(hit).map((piece, at) => (at % 2 ? <mark key={piece}>{piece}</mark> : tidy(piece)))}</p>;
}
