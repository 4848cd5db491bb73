// Source with line numbers. One rough tokenizer serves every language: it only has to ease reading.

import { useMemo } from "preact/hooks";

const KEYWORDS =
  "as async await break case catch class const continue def defer else elif enum except export extends false False finally fn " +
  "for from func function if impl implements import in interface let loop match mod mut new nil None null package private " +
  "protected pub public raise return self Self static struct switch this throw trait true True try type use var void where while with yield";
const HASH_COMMENTS = /\.(pyi?|rb|sh|bash|zsh|toml|ya?ml)$/;

function tokenizer(path: string): RegExp {
  const comment = HASH_COMMENTS.test(path) ? "#.*" : path.endsWith(".sql") ? "--.*" : String.raw`//.*|/\*[^]*?\*/`;
  // In Rust an apostrophe mostly starts a lifetime.
  const single = path.endsWith(".rs") ? String.raw`'\\?.'` : String.raw`'(?:\\.|[^'\\\n])*'`;
  const text = String.raw`"""[^]*?"""|"(?:\\[^]|[^"\\\n])*"|${single}`;
  const keyword = String.raw`\b(?:${KEYWORDS.replaceAll(" ", "|")})\b`;
  return new RegExp(String.raw`(${comment})|(${text})|(${keyword})|(\b\d[\d_.]*\b)`, "g");
}

const CLASSES = ["comment", "string", "keyword", "number"];

interface Token {
  text: string;
  kind?: string;
  at: number;
}

function lines(source: string, path: string | null): Token[][] {
  const lines: Token[][] = [[]];
  let at = 0;
  const take = (end: number, kind?: string) => {
    source
      .slice(at, end)
      .split("\n")
      .forEach((text, position) => {
        if (position > 0) lines.push([]);
        if (text) lines.at(-1)?.push({ text, kind, at });
      });
    at = end;
  };
  for (const match of path ? source.matchAll(tokenizer(path)) : []) {
    take(match.index);
    take(match.index + match[0].length, CLASSES[match.slice(1).findIndex(Boolean)]);
  }
  take(source.trimEnd().length);
  return lines;
}

interface Props {
  source: string;
  /** Null for text that is no code. */
  path: string | null;
  first: number;
  cited: number | null;
}

export function Code({ source, path, first, cited }: Props) {
  const numbered = useMemo(
    () => lines(source, path).map((tokens, at) => ({ tokens, line: first + at })),
    [source, path, first],
  );
  return (
    <pre class="code">
      {numbered.map(({ tokens, line }) => (
        <div key={line} data-line={line} class={line === cited ? "cited" : undefined}>
          {tokens.map(({ text, kind, at }) =>
            kind ? (
              <span key={at} class={kind}>
                {text}
              </span>
            ) : (
              text
            ),
          )}
        </div>
      ))}
    </pre>
  );
}
