// What a view shows while it waits, when it fails, and when it has nothing.

import type { ComponentChildren } from "preact";
import type { Asked } from "../data/ask";
import type { Failure } from "../data/failure";
import { cardHref } from "../route";
import { Icon, type IconName } from "./icon";

interface AwaitProps<T> {
  asked: Asked<T>;
  children: (reply: T) => ComponentChildren;
  /** Where each meaning of an ambiguous name leads. */
  choose?: (id: string) => string;
}

export function Await<T>({ asked, children, choose = cardHref }: AwaitProps<T>) {
  if (asked.failure) return <Failed failure={asked.failure} choose={choose} />;
  if (asked.reply !== undefined) return <>{children(asked.reply)}</>;
  return (
    <div class="loading" role="status" aria-label="Loading">
      <i /> <i /> <i />
    </div>
  );
}

function Failed({ failure, choose }: { failure: Failure; choose: (id: string) => string }) {
  const hasChoice = failure.candidates.length > 0;
  return (
    <div class="state failed" role="alert">
      <Icon name={hasChoice ? "fork" : "alert"} />
      <h2>{failure.message}</h2>
      {failure.hint && !hasChoice && (
        <p>
          <Advice text={failure.hint} />
        </p>
      )}
      {failure.candidates.map((id) => (
        <a key={id} href={choose(id)}>
          {id}
        </a>
      ))}
    </div>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="state">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Warnings({ of }: { of: { warnings?: string[] } }) {
  return (
    <>
      {of.warnings?.map((warning) => (
        <p key={warning} class="warning">
          <Advice text={warning} />
        </p>
      ))}
    </>
  );
}

/** One of brain's own sentences, whose commands are in backticks. */
export function Advice({ text }: { text: string }) {
  return <>{text.split("`").map((piece, at) => (at % 2 ? <code key={piece}>{piece}</code> : piece))}</>;
}
