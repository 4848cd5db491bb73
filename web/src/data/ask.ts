import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { Failure } from "./failure";
import { keepsake } from "./keepsake";
import type { Arguments, Name, Reply } from "./types";

/** Changes after each sync, so that every question on screen is asked again. */
export const Edition = createContext(0);

export interface Asked<T> {
  /** The last reply, which stays while the next is awaited so that nothing flickers. */
  reply?: T;
  failure?: Failure;
  isWaiting: boolean;
}

/** Null arguments ask nothing. */
export function useAsk<N extends Name>(name: N, args: Arguments<N> | null): Asked<Reply<N>> {
  const [edition, key] = [useContext(Edition), JSON.stringify(args)];
  const [last, setLast] = useState<{ key?: string; reply?: Reply<N>; failure?: Failure }>({});
  useEffect(() => {
    if (args === null) return setLast({ key });
    const control = new AbortController();
    const settle = (outcome: typeof last) => control.signal.aborted || setLast({ key, ...outcome });
    ask(name, args, control.signal).then(
      (reply) => settle({ reply }),
      (error: unknown) => settle({ failure: error instanceof Failure ? error : new Failure(String(error)) }),
    );
    return () => control.abort();
  }, [name, key, edition]);
  return { reply: last.reply, failure: last.key === key ? last.failure : undefined, isWaiting: last.key !== key };
}

export async function ask<N extends Name>(name: N, args: Arguments<N>, signal?: AbortSignal): Promise<Reply<N>> {
  if (keepsake) return keepsake.answer(name, args);
  const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(args), signal }).catch(() => {
    throw new Failure("brain is not answering", "start it again with `brain view`");
  });
  if (!response.ok)
    throw new Failure(`brain answered ${response.status}`, "open the address that `brain view` printed");
  const body: Reply<N> | { error: Failure } = await response.json();
  if ("error" in body) throw new Failure(body.error.message, body.error.hint, body.error.candidates);
  return body;
}

const POLL_MS = 1000;

/** Counts the syncs, and says whether the server is still there. */
export function useEditions(): { edition: number; isCutOff: boolean } {
  const [state, setState] = useState({ edition: 0, isCutOff: false });
  useEffect(() => {
    if (keepsake) return;
    let known: string | null | undefined;
    const poll = async () => {
      if (!document.hidden || known === undefined) {
        const version = await ask("version", {}).then(
          (reply) => reply.version,
          () => null,
        );
        if (known !== undefined && version !== known) {
          setState(({ edition }) => ({ edition: edition + Number(version !== null), isCutOff: version === null }));
        }
        known = version;
      }
      timer = setTimeout(poll, POLL_MS);
    };
    let timer = setTimeout(poll);
    return () => clearTimeout(timer);
  }, []);
  return state;
}
