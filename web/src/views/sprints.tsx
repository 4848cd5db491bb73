import { useAsk } from "../data/ask";
import type { Dossier, Stage, Track } from "../data/types";
import { Badge, Browser, FileLink, Findings, Panel, type Tone } from "../parts/bits";
import { Advice, Await, Empty, Warnings } from "../parts/states";
import { href, type Params } from "../route";
import { count, moment, sentence } from "../words";

export function Sprints({ params }: { params: Params }) {
  const list = useAsk("sprints", {});
  const tracks = list.reply?.tracks ?? [];
  const name = params.name ?? (tracks.find((track) => track.state !== "closed") ?? tracks[0])?.name;
  const asked = useAsk("sprint", name ? { name } : null);
  const choice = (track: Track) => ({
    to: href("sprints", { name: track.name }),
    title: track.title || track.name,
    note: `${track.name} · ${sentence(track.state)}`,
    isCurrent: track.name === name,
  });
  return (
    <Await asked={list}>
      {() =>
        name ? (
          <Browser title="Sprints" choices={tracks.map(choice)}>
            <Await asked={asked}>{(track) => <Sprint track={track} />}</Await>
          </Browser>
        ) : (
          <Empty icon="flag" title="No sprints yet">
            Open one with <code>brain flow start REQUIREMENTS.md</code>.
          </Empty>
        )
      }
    </Await>
  );
}

function Sprint({ track }: { track: Dossier & { warnings?: string[] } }) {
  const { status, checks, trace } = track;
  return (
    <>
      <header class="heading">
        <div>
          <h1>{track.title || track.name}</h1>
          <p>
            <Badge tone="plain">{track.name}</Badge> {!track.is_verified && <Badge tone="warn">no log backs it</Badge>}{" "}
            {track.is_forced && <Badge tone="bad">a gate was forced</Badge>}
          </p>
        </div>
      </header>
      <Warnings of={track} />
      <div class="columns">
        <Panel title="Gates">
          <ol class="stages">
            {track.stages.map((stage) => (
              <Gate key={stage.name} stage={stage} />
            ))}
          </ol>
        </Panel>
        <div>
          {status && (
            <Panel title="Next" action={<code>{status.next}</code>}>
              <ul class="rows">
                {status.tasks.map(({ role, what, is_done }) => (
                  <li key={what}>
                    <span>
                      <Advice text={what} />
                    </span>
                    <Badge tone={is_done ? "good" : "plain"}>{is_done ? "done" : role}</Badge>
                  </li>
                ))}
              </ul>
            </Panel>
          )}
          <Findings title="Findings" findings={track.findings} />
          {checks.length > 0 && (
            <Panel title="Checks that ran" count={checks.length}>
              <ul class="rows">
                {[...checks.entries()].reverse().map(([run, { name, tree, failure, tests, seconds }]) => (
                  <li key={run}>
                    <span>
                      {name} {failure}
                    </span>
                    <Badge tone={failure ? "bad" : tree ? "good" : "warn"}>{failure ? "failed" : "passed"}</Badge>
                    <small>
                      {[
                        tree ? `tree ${tree.slice(0, 10)}` : "on uncommitted work",
                        tests !== null && count(tests, "test"),
                        `${seconds.toFixed(1)} s`,
                      ]
                        .filter(Boolean)
                        .join(" · ")}
                    </small>
                  </li>
                ))}
              </ul>
            </Panel>
          )}
          {trace && trace.items.length > 0 && (
            <Panel title="From plan to code">
              <ul class="rows">
                {trace.items.map(({ id, title, commits, code, tests }) => (
                  <li key={id}>
                    <span>
                      <strong>{id}</strong> {title}
                    </span>
                    <Badge tone={commits.length > 0 ? "good" : "plain"}>{count(commits.length, "commit")}</Badge>
                    {[...new Set([...code, ...tests])].map((path) => (
                      <small key={path}>
                        <FileLink path={path} />
                      </small>
                    ))}
                  </li>
                ))}
                {trace.gaps.length > 0 && (
                  <li>
                    <small>Gaps: {trace.gaps.join("; ")}.</small>
                  </li>
                )}
              </ul>
            </Panel>
          )}
          <Panel title="History" count={track.history.length}>
            <ul class="rows">
              {[...track.history.entries()].reverse().map(([number, { at, by, what, is_verified }]) => (
                <li key={number}>
                  <span>{what}</span>
                  {!is_verified && <Badge tone="warn">unverified</Badge>}
                  <small>
                    {moment(at)}
                    {by && ` · ${by}`}
                  </small>
                </li>
              ))}
            </ul>
          </Panel>
        </div>
      </div>
    </>
  );
}

const TONES: Record<string, Tone> = { forced: "bad", claimed: "warn", current: "plain" };

function Gate({ stage: { name, standing, left, conditions, artifacts } }: { stage: Stage }) {
  const tone = TONES[standing];
  return (
    <li class={standing}>
      <strong>{sentence(name)}</strong> {tone && <Badge tone={tone}>{standing}</Badge>}{" "}
      {left && <span class="faint">passed {moment(left)}</span>}
      <p>
        {artifacts.map(([artifact, path]) =>
          path ? (
            <FileLink key={artifact} path={path}>
              {artifact}
            </FileLink>
          ) : (
            <span key={artifact}>{artifact}</span>
          ),
        )}
      </p>
      {conditions.length > 0 && <small>Needs: {conditions.join(", ")}</small>}
    </li>
  );
}
