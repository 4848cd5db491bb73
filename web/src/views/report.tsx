import { useAsk } from "../data/ask";
import { keepsake } from "../data/keepsake";
import type { Lead, ReportSection } from "../data/types";
import { Cite, More, Panel } from "../parts/bits";
import { Icon } from "../parts/icon";
import { Advice, Await, Warnings } from "../parts/states";
import { cardHref, href, type Params } from "../route";
import { count } from "../words";

/** The sections that are best empty. */
export const WORRIES = ["broken_links", "duplicates", "conflicts", "flagged_decisions", "not_indexed"];
const MOST_LISTED = 2000;

export function ReportView({ params: { only } }: { params: Params }) {
  const report = useAsk("report", only ? { limit: MOST_LISTED } : {});
  return (
    <Await asked={report}>
      {(reply) => {
        const sections = reply.sections.filter(({ name, count }) => (only ? name === only : count > 0));
        const clear = reply.sections.filter(({ name, count }) => !only && count === 0 && WORRIES.includes(name));
        return (
          <div class="page">
            <header class="heading">
              <div>
                <h1>Report</h1>
                <p class="faint">
                  {count(reply.files, "file")}, {count(reply.nodes, "node")}
                </p>
              </div>
              {only && (
                <a class="button" href={href("report")}>
                  Whole report
                </a>
              )}
            </header>
            <Warnings of={reply} />
            {clear.length > 0 && (
              <p class="clear">
                <Icon name="check" /> Nothing under: {clear.map(({ title }) => title.toLowerCase()).join(", ")}.
              </p>
            )}
            <div class={only ? undefined : "masonry"}>
              {sections.map((section) => (
                <ReportPanel key={section.name} section={section} />
              ))}
            </div>
          </div>
        );
      }}
    </Await>
  );
}

export function ReportPanel({ section }: { section: ReportSection }) {
  return (
    <Panel title={section.title} count={section.count}>
      <ul class="rows">
        {section.entries.map(({ title, detail, lead }) => {
          const to = lead && leadHref(lead);
          return (
            <li key={title + JSON.stringify(lead)}>
              {to ? <a href={to}>{title}</a> : <span>{title}</span>}
              {detail && (
                <small>
                  <Advice text={detail} />
                </small>
              )}
              {lead?.read && (
                <small>
                  <Cite at={lead.read} />
                </small>
              )}
            </li>
          );
        })}
        <More
          count={section.count - section.entries.length}
          to={keepsake ? undefined : href("report", { only: section.name })}
        />
      </ul>
    </Panel>
  );
}

function leadHref({ community, explain, path, sql }: Lead): string | undefined {
  if (community !== undefined) return href("map", { c: community });
  if (path) return href("path", { from: path[0], to: path[1] });
  if (sql) return href("tables", { sql });
  return explain && cardHref(explain);
}
