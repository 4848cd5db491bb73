import { useAsk } from "../data/ask";
import { keepsake } from "../data/keepsake";
import type { ChangedFile, Overview, Report } from "../data/types";
import { Badge, communityHue, FileLink, More, Panel, type Tone } from "../parts/bits";
import { Icon } from "../parts/icon";
import { Advice, Await, Empty } from "../parts/states";
import { href } from "../route";
import { ago, count, figure, moment, plural } from "../words";
import { ReportPanel, WORRIES } from "./report";

export function Home() {
  const overview = useAsk("overview", keepsake ? null : {});
  const report = useAsk("report", {});
  const topics = <Await asked={report}>{(reply) => <Topics report={reply} />}</Await>;
  if (keepsake) {
    const { report, made, holds } = keepsake.data;
    return (
      <div class="page">
        <Heading name={report.name} note={`Saved on ${moment(made)}. ${holds}`} />
        {topics}
      </div>
    );
  }
  return (
    <Await asked={overview}>
      {(brain) =>
        brain.nodes.length + brain.sources.length === 0 ? (
          <Empty icon="brain" title={`${brain.name} is empty`}>
            Put files in its folder, or add an app with <code>brain new</code>. They show here at once.
          </Empty>
        ) : (
          <div class="page">
            <Heading name={brain.name} note={brain.synced ? `Synced ${ago(brain.synced)}` : ""} />
            <dl class="figures">
              {brain.nodes.slice(0, 5).map(([kind, number]) => (
                <div key={kind}>
                  <dt>{number === 1 ? kind : plural(kind)}</dt>
                  <dd>{figure(number)}</dd>
                </div>
              ))}
            </dl>
            {topics}
            <div class="columns">
              <div>
                <Sources brain={brain} />
                <Changes />
              </div>
              <div>{report.reply && <Worries report={report.reply} />}</div>
            </div>
          </div>
        )
      }
    </Await>
  );
}

function Heading({ name, note }: { name: string; note: string }) {
  return (
    <header class="heading">
      <div>
        <h1>{name}</h1>
        <p class="faint">{note}</p>
      </div>
      <a class="button seek" href={href("search")}>
        <Icon name="search" /> Search this brain <kbd>/</kbd>
      </a>
    </header>
  );
}

function Topics({ report }: { report: Report }) {
  return (
    <nav class="topics" aria-label="Main topics">
      {report.sections
        .find((section) => section.name === "topics")
        ?.entries.map(({ title, detail, lead }) => (
          <a key={title} class={communityHue(lead?.community ?? 0)} href={href("map", { c: lead?.community })}>
            <strong>
              <i class="dot" />
              {title}
            </strong>
            <small>{detail}</small>
          </a>
        ))}
    </nav>
  );
}

const TONES: Record<string, Tone> = {
  fresh: "good",
  new: "plain",
  stale: "warn",
  incomplete: "warn",
  added: "good",
  edited: "plain",
  moved: "plain",
};

function Sources({ brain }: { brain: Overview }) {
  return (
    <Panel title="Sources">
      <ul class="rows">
        <li>
          <strong>Its own folder</strong>
          <Badge tone="good">watched</Badge>
          <small>{count(brain.files.folder ?? 0, "file")}</small>
        </li>
        {brain.sources.map(({ name, type, condition, reason, next, last_success }) => (
          <li key={name}>
            <strong>{name}</strong>
            <Badge tone={TONES[condition] ?? "bad"}>{condition}</Badge>
            <small>
              {[type, count(brain.files[name] ?? 0, "item"), last_success && `pulled ${ago(last_success)}`]
                .filter(Boolean)
                .join(" · ")}
            </small>
            {reason && (
              <small>
                <Advice text={[reason, next].filter(Boolean).join("; ")} />
              </small>
            )}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

const MOST_CHANGES = 6;

function Changes() {
  const changes = useAsk("changes", { since: "7d", limit: 3 });
  return (
    <Panel title="Changed in the last week">
      <Await asked={changes}>
        {({ files, omitted }) => (
          <ul class="rows">
            {files.length === 0 && <li class="faint">Nothing yet. Edits show here as they happen.</li>}
            {files
              .toSorted((a, b) => Date.parse(b.at) - Date.parse(a.at))
              .slice(0, MOST_CHANGES)
              .map((file) => (
                <Change key={file.path} file={file} />
              ))}
            <More count={files.length + omitted - MOST_CHANGES} />
          </ul>
        )}
      </Await>
    </Panel>
  );
}

function Change({ file }: { file: ChangedFile }) {
  const rows = file.tables.reduce((sum, table) => sum + table.added + table.edited + table.removed, 0);
  const parts = [ago(file.at), rows > 0 && count(rows, "row"), ...file.sections.slice(0, 3).map((it) => it.title)];
  const cells = file.tables
    .flatMap((table) => table.rows)
    .flatMap((row) => row.fields.map((field) => ({ row, ...field })));
  return (
    <li>
      {file.change === "removed" ? <span>{file.path}</span> : <FileLink path={file.path}>{file.path}</FileLink>}
      <Badge tone={TONES[file.change] ?? "bad"}>{file.change}</Badge>
      <small>{parts.filter(Boolean).join(" · ")}</small>
      {cells
        .filter((cell) => cell.before && cell.after)
        .slice(0, 3)
        .map(({ row, field, before, after }) => (
          <small key={row.id + field}>
            {row.title}, {field}: <del>{before}</del> → <strong>{after}</strong>
          </small>
        ))}
    </li>
  );
}

function Worries({ report }: { report: Report }) {
  const worries = report.sections.filter((section) => WORRIES.includes(section.name));
  const questions = report.sections.find((section) => section.name === "questions" && section.count > 0);
  return (
    <>
      <Panel title="Worth a look" action={<a href={href("report")}>Whole report</a>}>
        <ul class="rows">
          {worries.map(({ name, title, count }) => (
            <li key={name}>
              {count > 0 ? <a href={href("report", { only: name })}>{title}</a> : <span class="faint">{title}</span>}
              <Badge tone={count > 0 ? "warn" : "good"}>{count > 0 ? figure(count) : "none"}</Badge>
            </li>
          ))}
        </ul>
      </Panel>
      {questions && <ReportPanel section={questions} />}
    </>
  );
}
