// Markdown as elements. No text ever reaches the browser's HTML parser, so markup in a file stays text.

import { Lexer, type MarkedToken, type Token } from "marked";
import { type ComponentChildren, Fragment, h } from "preact";
import { useMemo } from "preact/hooks";
import type { Excerpt } from "../../data/types";
import { cardHref, href } from "../../route";

const FRONT_MATTER = /^---\r?\n[\s\S]*?\r?\n---\r?\n/;

export function Markdown({ text }: { text: Excerpt }) {
  const blocks = useMemo(() => blocksOf(text), [text]);
  const cited =
    text.cited === null ? undefined : (blocks.find((block) => block.end >= (text.cited ?? 0)) ?? blocks.at(-1));
  return (
    <div class={text.format === "mail" ? "prose lines" : "prose"}>
      {blocks.map((block) => (
        <Fragment key={block.line}>
          {block.place && <p class="place">{block.place}</p>}
          <div class={block === cited ? "cited" : undefined}>{element(block.token, text.id)}</div>
        </Fragment>
      ))}
    </div>
  );
}

/** Each with its lines, and the page or slide that starts with it. */
function blocksOf({ pieces }: Excerpt) {
  const source = pieces.map((piece) => piece.text).join("");
  const matter = pieces[0]?.line === 1 ? FRONT_MATTER.exec(source)?.[0] : undefined;
  const tokens: Token[] = [...Lexer.lex(source.slice(matter?.length))];
  if (matter) tokens.unshift({ type: "code", raw: matter, text: matter.split("\n").slice(1, -2).join("\n") });
  let [next, last] = [pieces[0]?.line ?? 1, null as string | null];
  return tokens.flatMap((token) => {
    const line = next;
    next += token.raw.split("\n").length - 1;
    if (token.type === "space" || token.type === "def") return [];
    const [before, place] = [last, pieces.findLast((piece) => piece.line <= line)?.place ?? null];
    last = place;
    return [
      { token, line, end: line + token.raw.trimEnd().split("\n").length - 1, place: place === before ? null : place },
    ];
  });
}

function element(any: Token, file: string): ComponentChildren {
  const token = any as MarkedToken;
  const all = (tokens: Token[] = []) => tokens.map((inner) => element(inner, file));
  switch (token.type) {
    case "heading":
      return h(`h${token.depth}`, null, all(token.tokens));
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, all(token.tokens));
    case "hr":
    case "br":
      return h(token.type, null);
    case "list":
      return h(token.ordered ? "ol" : "ul", { start: token.start || undefined }, all(token.items));
    case "list_item":
      return <li>{all(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "table": {
      const row = (tag: string, cells: { tokens: Token[] }[]) => (
        <tr>{cells.map((cell) => h(tag, null, all(cell.tokens)))}</tr>
      );
      return (
        <div class="grid">
          <table>
            <thead>{row("th", token.header)}</thead>
            <tbody>{token.rows.map((cells) => row("td", cells))}</tbody>
          </table>
        </div>
      );
    }
    case "link":
      return link(token.href, file, all(token.tokens));
    case "image":
      return <span class="faint">[picture{token.text && `: ${token.text}`}]</span>;
    case "text":
      return token.tokens ? all(token.tokens) : withWikilinks(token.text);
    case "escape":
      return token.text;
    case "html":
      return <span class="markup">{token.text}</span>;
    default:
      return null;
  }
}

function link(address: string, file: string, children: ComponentChildren): ComponentChildren {
  if (/^(https?|mailto):/i.test(address))
    return (
      <a href={address} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  const [, source = "", path = file] = /^(.*?:\/\/)(.*)$/.exec(file) ?? [];
  try {
    const target = new URL(address, `file:///${path.split("/").map(encodeURIComponent).join("/")}`);
    if (target.protocol !== "file:" || target.host) return children;
    return (
      <a href={href("read", { id: source + decodeURIComponent(target.pathname.slice(1) + target.hash) })}>{children}</a>
    );
  } catch {
    return children;
  }
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };

function withWikilinks(text: string): ComponentChildren {
  const plain = text.replace(/&(amp|lt|gt|quot|nbsp);/g, (entity, name: string) => ENTITIES[name] ?? entity);
  return plain.split(/\[\[([^\]]+)\]\]/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    const [target = "", label = target] = piece.split("|");
    return (
      <a key={piece} href={cardHref(target.split("#")[0] ?? target)}>
        {label}
      </a>
    );
  });
}
