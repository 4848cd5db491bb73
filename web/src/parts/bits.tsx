// Small things that many views have.

import type { ComponentChildren } from "preact";
import { keepsake } from "../data/keepsake";
import type { Citation, Finding, Summary } from "../data/types";
import { cardHref, href, readHref } from "../route";
import { figure } from "../words";
import { Advice } from "./states";

const HUES: Record<string, number> = {
  document: 0,
  section: 0,
  decision: 7,
  attachment: 0,
  row: 1,
  table: 1,
  tag: 4,
  name: 2,
  person: 2,
  company: 2,
  folder: 9,
  missing: 3,
  url: 9,
};
const CODE_HUE = 5;

export const kindHue = (kind: string) => `hue-${HUES[kind] ?? CODE_HUE}`;
export const communityHue = (number: number) => `hue-${(number + 9) % 10}`;

export const canRead = !keepsake || keepsake.data.texts.length > 0;

export function Kind({ kind }: { kind: string }) {
  return <span class={`badge ${kindHue(kind)}`}>{kind}</span>;
}

export type Tone = "good" | "warn" | "bad" | "plain";

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function NodeLink({ node, children }: { node: Summary; children?: ComponentChildren }) {
  const dot = <i class={`dot ${kindHue(node.kind)}`} />;
  if (node.kind === "url")
    return (
      <span class="node">
        {dot}
        {node.title}
      </span>
    );
  return (
    <a class="node" href={cardHref(node.id)} title={node.id}>
      {dot}
      {children ?? node.title}
    </a>
  );
}

export function Cite({ at }: { at: Citation }) {
  return canRead ? (
    <a class="cite" href={readHref(at)}>
      {at.location}
    </a>
  ) : (
    <span class="cite">{at.location}</span>
  );
}

export function FileLink({ path, line, children }: { path: string; line?: number; children?: ComponentChildren }) {
  return (
    <a class={children ? undefined : "cite"} href={href("read", { id: path, line })}>
      {children ?? path}
    </a>
  );
}

interface PanelProps {
  title: string;
  count?: number;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, count, action, children }: PanelProps) {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {count !== undefined && <span class="faint">{figure(count)}</span>}
        <span class="action">{action}</span>
      </header>
      {children}
    </section>
  );
}

/** Ends a list that has more entries than it shows. */
export function More({ count, to }: { count: number; to?: string }) {
  const words = `and ${figure(count)} more`;
  return count > 0 ? <li class="faint">{to ? <a href={to}>{words}</a> : words}</li> : null;
}

export function Findings({ title, findings }: { title: string; findings: Finding[] }) {
  if (findings.length === 0) return null;
  return (
    <Panel title={title} count={findings.length}>
      <ul class="rows">
        {findings.map(({ rule, severity, path, message, fix }) => (
          <li key={rule + path + message}>
            <span>
              <Advice text={message} />
            </span>
            <Badge tone={severity === "error" ? "bad" : "warn"}>{rule}</Badge>
            <small>
              {path}
              {fix && (
                <>
                  {" "}
                  · <Advice text={fix} />
                </>
              )}
            </small>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

interface Choice {
  to: string;
  title: string;
  note?: ComponentChildren;
  isCurrent: boolean;
}

/** A list to choose from, beside what is chosen. */
export function Browser({
  title,
  choices,
  children,
}: {
  title: string;
  choices: Choice[];
  children: ComponentChildren;
}) {
  return (
    <div class="browser">
      <nav aria-label={title}>
        <h2>{title}</h2>
        {choices.map(({ to, title, note, isCurrent }) => (
          <a key={to} href={to} aria-current={isCurrent || undefined}>
            <strong>{title}</strong>
            <small>{note}</small>
          </a>
        ))}
      </nav>
      <div class="chosen">{children}</div>
    </div>
  );
}
