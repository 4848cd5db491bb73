export const figure = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 2 });

export function plural(noun: string): string {
  return /(s|ch)$/.test(noun) ? `${noun}es` : `${noun.replace(/([^aeiou])y$/, "$1ie")}s`;
}

export const count = (value: number, noun: string) => `${figure(value)} ${value === 1 ? noun : plural(noun)}`;

/** `PLAN_APPROVAL` as `Plan approval`. */
export function sentence(name: string): string {
  const words = (name === name.toUpperCase() ? name.toLowerCase() : name).replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function ago(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const unit = UNITS.find(([, length]) => seconds >= length);
  return unit ? `${count(Math.floor(seconds / unit[1]), unit[0])} ago` : "just now";
}

export function moment(time: string): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime())
    ? time
    : date.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

export const shortened = (text: string, most: number) => {
  const letters = [...text];
  return letters.length > most
    ? `${letters
        .slice(0, most - 1)
        .join("")
        .trimEnd()}…`
    : text;
};

const FROM_TARGET: Record<string, string> = {
  contains: "part of",
  links_to: "linked from",
  mentions: "mentioned in",
  mentions_file: "its file is mentioned in",
  calls: "called by",
  calls_base: "called through what it overrides",
  calls_name: "unresolved calls of its name",
  imports: "imported by",
  inherits: "inherited by",
  implements: "implemented by",
  overrides: "overridden by",
  uses: "used by",
  tests: "tested by",
  names: "named in",
  refers_to: "referred to by",
  tagged: "tag of",
};

export function relationWords(relation: string, fromTarget = false): string {
  return (fromTarget && FROM_TARGET[relation]) || relation.replaceAll("_", " ");
}
