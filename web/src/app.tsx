import type { ComponentType } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Edition, useAsk, useEditions } from "./data/ask";
import { keepsake } from "./data/keepsake";
import { Icon, type IconName } from "./parts/icon";
import { Empty } from "./parts/states";
import { go, href, type Params, useRoute } from "./route";
import { Brainstorms } from "./views/brainstorms";
import { Canvases } from "./views/canvases";
import { CardView } from "./views/card";
import { Decisions } from "./views/decisions";
import { Home } from "./views/home";
import { MapView } from "./views/map/map";
import { Neighbours } from "./views/map/neighbours";
import { PathView } from "./views/map/path";
import { ReadView } from "./views/reader/reader";
import { ReportView } from "./views/report";
import { Search } from "./views/search";
import { Sprints } from "./views/sprints";
import { Tables } from "./views/tables/tables";

interface View {
  title: string;
  show: ComponentType<{ params: Params }>;
  /** Those with an icon are in the menu. */
  icon?: IconName;
  /** The menu entry that stands for it, if it has none. */
  under?: string;
  needsServer?: boolean;
}

const VIEWS: Record<string, View> = {
  "": { title: "Home", show: Home, icon: "home" },
  search: { title: "Search", show: Search, icon: "search" },
  map: { title: "Map", show: MapView, icon: "map" },
  report: { title: "Report", show: ReportView, icon: "report" },
  tables: { title: "Tables", show: Tables, icon: "table", needsServer: true },
  sprints: { title: "Sprints", show: Sprints, icon: "flag", needsServer: true },
  brainstorms: { title: "Brainstorms", show: Brainstorms, icon: "bulb", needsServer: true },
  decisions: { title: "Decisions", show: Decisions, icon: "fork", needsServer: true },
  canvases: { title: "Canvases", show: Canvases, icon: "canvas", needsServer: true },
  neighbours: { title: "Neighbours", show: Neighbours, under: "map" },
  path: { title: "Path", show: PathView, under: "map" },
  card: { title: "Card", show: CardView },
  read: { title: "Reader", show: ReadView },
};

const MENU = Object.entries(VIEWS).filter(([, view]) => view.icon && !(keepsake && view.needsServer));

export function App() {
  const { view: name, params } = useRoute();
  const { edition, isCutOff } = useEditions();
  const brain = useAsk("overview", keepsake ? null : {}).reply?.name ?? keepsake?.data.report.name ?? "";
  const view = Object.hasOwn(VIEWS, name) ? VIEWS[name] : undefined;
  const main = useRef<HTMLElement>(null);
  useShortcuts();
  useEffect(() => {
    document.title = `${view?.title ?? "Not found"} · ${brain || "brain"}`;
  }, [view, brain]);
  useEffect(() => {
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [view]);
  return (
    <Edition.Provider value={edition}>
      <nav class="menu" aria-label="Views">
        <a class="brand" href={href("")}>
          <Icon name="brain" /> <span>{brain}</span>
        </a>
        {MENU.map(([key, { title, icon = "home" }], at) => (
          <a key={key} href={href(key)} title={title} aria-current={key === (view?.under ?? name) ? "page" : undefined}>
            <Icon name={icon} /> <span>{title}</span> <kbd>{at + 1}</kbd>
          </a>
        ))}
        <ThemeSwitch />
      </nav>
      <main ref={main} tabIndex={-1} key={name}>
        {view ? (
          <view.show params={params} />
        ) : (
          <Empty icon="search" title="There is no such view">
            Pick one from the menu.
          </Empty>
        )}
      </main>
      {isCutOff && (
        <p class="toast" role="status">
          brain has stopped, so this page is no longer current. Start it again with <code>brain view</code>.
        </p>
      )}
    </Edition.Provider>
  );
}

function useShortcuts() {
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
      const isFree =
        !hasModifier && !(event.target instanceof Element && event.target.closest("input, textarea, select"));
      const entry = isFree ? MENU[Number(event.key) - 1] : undefined;
      if (entry) {
        event.preventDefault();
        go(href(entry[0]));
      } else if ((isFree && event.key === "/") || (hasModifier && event.key === "k")) {
        event.preventDefault();
        const box = document.querySelector<HTMLInputElement>("#question");
        if (box) box.select();
        else go(href("search"));
      }
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

const DARK = matchMedia("(prefers-color-scheme: dark)");

/** It follows the system until the user chooses. */
function ThemeSwitch() {
  const [chosen, choose] = useState(() => (keepsake ? null : localStorage.getItem("theme")));
  const [prefersDark, prefer] = useState(DARK.matches);
  const isDark = chosen ? chosen === "dark" : prefersDark;
  useEffect(() => DARK.addEventListener("change", () => prefer(DARK.matches)), []);
  useEffect(() => {
    if (!chosen) return;
    document.documentElement.dataset.theme = chosen;
    if (!keepsake) localStorage.setItem("theme", chosen);
  }, [chosen]);
  const other = isDark ? "light" : "dark";
  return (
    <button type="button" class="theme" title={`Use the ${other} theme`} onClick={() => choose(other)}>
      <Icon name={isDark ? "sun" : "moon"} /> <span>{isDark ? "Light" : "Dark"} theme</span>
    </button>
  );
}
