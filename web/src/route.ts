// Every view is `#/name?parameters`, which works from a file too.

import { useEffect, useState } from "preact/hooks";
import type { Citation } from "./data/types";

export type Params = Record<string, string | undefined>;

export interface Route {
  view: string;
  params: Params;
}

export function href(view: string, params: Record<string, string | number | undefined> = {}): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#/${view}${query && `?${query}`}`;
}

export const cardHref = (id: string) => href("card", { id });

/** The id of the file that is cited. JSON gives its path without the source, and its location with it. */
export function citedFile({ path, source, location }: Citation): string {
  return location.startsWith(`${source}://`) ? `${source}://${path}` : path;
}

export const readHref = (citation: Citation) => href("read", { id: citedFile(citation), line: citation.line });

export function go(address: string): void {
  location.hash = address;
}

/** For what Back should not step through, such as each keystroke. */
export function amend(address: string): void {
  history.replaceState(null, "", address);
  dispatchEvent(new Event("hashchange"));
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [view = "", ...query] = hash.replace(/^#\/?/, "").split("?");
  return { view, params: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}
