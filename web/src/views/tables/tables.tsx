import { useLayoutEffect, useState } from "preact/hooks";
import { ask, useAsk } from "../../data/ask";
import type { Cell, Rows, Table } from "../../data/types";
import { Browser } from "../../parts/bits";
import { Await, Empty, Warnings } from "../../parts/states";
import { cardHref, go, href, type Params } from "../../route";
import { count } from "../../words";
import { Chart } from "./chart";

const MOST_ROWS = 500;

const everything = ({ name, columns }: Table) =>
  `SELECT ${columns.map((column) => column.name).join(", ")}, _id\nFROM ${name}`;

export function Tables({ params }: { params: Params }) {
  const schema = useAsk("schema", {});
  return (
    <Await asked={schema}>
      {({ tables }) => {
        if (!tables[0]) {
          return (
            <Empty icon="table" title="No tables yet">
              Put a CSV file or a spreadsheet in the folder, or add an app with <code>brain new</code>.
            </Empty>
          );
        }
        const sql = params.sql ?? everything(tables[0]);
        const named = tables.filter((table) =>
          sql
            .toLowerCase()
            .split(/[^\p{L}\p{N}_]+/u)
            .includes(table.name),
        );
        const choice = (table: Table) => ({
          to: href("tables", { sql: everything(table) }),
          title: table.name,
          note: `${count(table.rows, "row")} · ${table.path}`,
          isCurrent: named.includes(table),
        });
        return (
          <Browser title="Tables" choices={tables.map(choice)}>
            <Query sql={sql} named={named} />
          </Browser>
        );
      }}
    </Await>
  );
}

function Query({ sql, named }: { sql: string; named: Table[] }) {
  const [draft, setDraft] = useState(sql);
  const [trouble, setTrouble] = useState("");
  const asked = useAsk("sql", { query: sql, limit: MOST_ROWS });
  useLayoutEffect(() => setDraft(sql), [sql]);
  const run = (event: Event) => {
    event.preventDefault();
    go(href("tables", { sql: draft }));
  };
  const save = () =>
    download(sql).then(
      () => setTrouble(""),
      (failure: Error) => setTrouble(failure.message),
    );
  return (
    <>
      <form class="panel query" onSubmit={run}>
        <textarea
          aria-label="SQL"
          spellcheck={false}
          rows={Math.min(12, Math.max(3, draft.split("\n").length))}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(event)}
        />
        <footer>
          <p>
            {named.flatMap((table) =>
              table.columns.map(({ name, type, unit }) => (
                <span key={table.name + name}>
                  <code>{name}</code> {unit ?? type}
                </span>
              )),
            )}
          </p>
          <button type="submit" class="button primary">
            Run <kbd>Ctrl ↵</kbd>
          </button>
        </footer>
      </form>
      <Await asked={asked}>
        {(result) => (
          <div class="result" aria-busy={asked.isWaiting}>
            <Warnings of={{ warnings: [...(result.warnings ?? []), trouble].filter(Boolean) }} />
            <Chart result={result} />
            <header>
              <span class="faint">
                {result.omitted > 0 && "The first "}
                {count(result.rows.length, "row")}
                {result.omitted > 0 && "; the download has them all"}
              </span>
              <button type="button" class="button" onClick={save}>
                Download CSV
              </button>
            </header>
            <Result result={result} />
          </div>
        )}
      </Await>
    </>
  );
}

function Result({ result: { columns, rows } }: { result: Rows }) {
  const layout = columns.map((name, at) => {
    const isNumeric = rows.some((row) => typeof row[at] === "number");
    // Years and ids read wrongly with separators, and nothing but their name tells them apart.
    return { name, at, isNumeric, isPlain: /year$|(^|_)(id|no|number|zip|code)$/.test(name) };
  });
  const shown = (cell: Cell | undefined, { name, isPlain }: (typeof layout)[number]) => {
    if (cell === null || cell === undefined) return <span class="faint">—</span>;
    if (typeof cell === "number") return isPlain ? cell : cell.toLocaleString("en", { maximumFractionDigits: 10 });
    return name === "_id" || name === "_entity" ? (
      <a href={cardHref(cell)} title={cell}>
        Card
      </a>
    ) : (
      cell
    );
  };
  return (
    <div class="grid">
      <table>
        <thead>
          <tr>
            {layout.map(({ name, at, isNumeric }) => (
              <th key={at} class={isNumeric ? "numeric" : undefined}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([number, row]) => (
            <tr key={number}>
              {layout.map((column) => (
                <td key={column.at} class={column.isNumeric ? "numeric" : undefined}>
                  {shown(row[column.at], column)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** The server writes the CSV, so that no cell in it is a formula. The mark tells Excel that it is UTF-8. */
async function download(query: string): Promise<void> {
  const { text } = await ask("csv", { query });
  const address = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href: address, download: "result.csv" }).click();
  URL.revokeObjectURL(address);
}
