import { useAsk } from "../data/ask";
import type { Decision } from "../data/types";
import { Badge, Cite, FileLink, Panel } from "../parts/bits";
import { Await, Empty, Warnings } from "../parts/states";
import { cardHref, readHref } from "../route";
import { count } from "../words";

const isFlagged = (decision: Decision) => decision.governs.some((code) => code.drift);

export function Decisions() {
  const asked = useAsk("decisions", {});
  return (
    <Await asked={asked}>
      {(reply) =>
        reply.decisions.length === 0 ? (
          <Empty icon="fork" title="No decisions yet">
            A brainstorm ends in decision records, and those that you write by hand show here too.
          </Empty>
        ) : (
          <div class="page narrow">
            <header class="heading">
              <div>
                <h1>Decisions</h1>
                <p class="faint">
                  {count(reply.decisions.length, "record")}, {reply.flagged} flagged because the code has moved on
                </p>
              </div>
            </header>
            <Warnings of={reply} />
            {reply.decisions
              .toSorted((a, b) => Number(isFlagged(b)) - Number(isFlagged(a)))
              .map((it) => (
                <Record key={it.location} decision={it} />
              ))}
          </div>
        )
      }
    </Await>
  );
}

function Record({ decision }: { decision: Decision }) {
  const { title, status, date, governs, declined, superseded_by } = decision;
  const badge = isFlagged(decision) ? (
    <Badge tone="warn">flagged</Badge>
  ) : (
    <Badge tone={status === "accepted" ? "good" : "plain"}>{status}</Badge>
  );
  return (
    <Panel title={title} action={badge}>
      <ul class="rows">
        <li>
          <span>
            <a href={readHref(decision)}>Read it</a> <Cite at={decision} />
          </span>
          <span class="faint">{date}</span>
        </li>
        {governs.map(({ id, drift }) => (
          <li key={id}>
            <span>
              <span class="faint">Governs</span> {drift === "gone" ? id : <a href={cardHref(id)}>{id}</a>}
            </span>
            {drift && <Badge tone={drift === "gone" ? "bad" : "warn"}>{drift}</Badge>}
          </li>
        ))}
        {declined.map((option) => (
          <li key={option}>
            <span>
              <span class="faint">Declined</span> {option}
            </span>
          </li>
        ))}
        {superseded_by.map((path) => (
          <li key={path}>
            <span>
              <span class="faint">Superseded by</span> <FileLink path={path} />
            </span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
