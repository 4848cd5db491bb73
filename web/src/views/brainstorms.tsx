import { useAsk } from "../data/ask";
import type { Board, Note } from "../data/types";
import { Badge, Browser, FileLink, Panel, type Tone } from "../parts/bits";
import { Advice, Await, Empty } from "../parts/states";
import { href, type Params } from "../route";
import { sentence } from "../words";

export function Brainstorms({ params }: { params: Params }) {
  const list = useAsk("brainstorms", {});
  const topic = params.topic ?? list.reply?.topics[0];
  const asked = useAsk("brainstorm", topic ? { topic } : null);
  const choice = (it: string) => ({ to: href("brainstorms", { topic: it }), title: it, isCurrent: it === topic });
  return (
    <Await asked={list}>
      {({ topics }) =>
        topic ? (
          <Browser title="Brainstorms" choices={topics.map(choice)}>
            <Await asked={asked}>{(board) => <Brainstorm board={board} />}</Await>
          </Browser>
        ) : (
          <Empty icon="bulb" title="No brainstorms yet">
            Start one with <code>brain brainstorm start TOPIC</code>.
          </Empty>
        )
      }
    </Await>
  );
}

function Brainstorm({ board: { status, anchor, thesis, aspects, forks, commitments, captures } }: { board: Board }) {
  return (
    <>
      <header class="heading">
        <div>
          <h1>{sentence(status.topic.replaceAll("-", " "))}</h1>
          <p>{anchor}</p>
          <p class="faint">
            <Badge tone={status.is_converged ? "good" : "plain"}>
              {status.is_converged ? "converged" : status.stage}
            </Badge>{" "}
            Next: <Advice text={status.next} />
          </p>
        </div>
        <a class="button" href={href("read", { id: thesis })}>
          Thesis: {status.thesis}
        </a>
      </header>
      <div class="columns">
        <div>
          <Notes title="Forks" notes={forks} />
          <Notes title="Commitments" notes={commitments} />
        </div>
        <div>
          <Notes title="Captures" notes={captures} />
          <Panel title="Aspects covered" count={aspects.filter(([, isCovered]) => isCovered).length}>
            <p class="buttons">
              {aspects.map(([name, isCovered]) => (
                <Badge key={name} tone={isCovered ? "good" : "plain"}>
                  {isCovered && "✓ "}
                  {name}
                </Badge>
              ))}
            </p>
          </Panel>
        </div>
      </div>
    </>
  );
}

const TONES: Record<string, Tone> = {
  open: "warn",
  waiting: "warn",
  decided: "good",
  answered: "good",
  stands: "good",
};

function Notes({ title, notes }: { title: string; notes: Note[] }) {
  return (
    <Panel title={title} count={notes.length}>
      <ul class="rows">
        {notes.length === 0 && <li class="faint">None yet.</li>}
        {notes.map(({ id, title, text, line, path, state, fields }) => (
          <li key={id}>
            <FileLink path={path} line={line}>
              <span class="faint">{id}</span> {text ?? title}
            </FileLink>
            <Badge tone={TONES[state] ?? "plain"}>{state}</Badge>
            {fields
              .filter((it) => it.text.trim())
              .map((it) => (
                <small key={it.line}>
                  <strong>{it.field}</strong> {it.text}
                </small>
              ))}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
