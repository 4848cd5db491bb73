import { useAsk } from "../../data/ask";
import type { Bond, Place, Slice } from "../../data/types";
import { Badge, Cite, communityHue, kindHue, More, NodeLink, Panel } from "../../parts/bits";
import { Await, Empty } from "../../parts/states";
import { href, type Params } from "../../route";
import { figure, relationWords } from "../../words";
import { CardHeading, RelationPanel } from "../card";
import { Filters, filtered, hiddenIn, isHidden } from "./filters";
import { byForce } from "./layout";
import { Picture } from "./picture";

/** `c` is the open community, `node` the chosen thing, and `a` and `b` the ends of the chosen link. */
export function MapView({ params: { c, node, a, b, hide } }: { params: Params }) {
  const asked = useAsk("map", c === undefined ? { node } : { community: Number(c) });
  const hidden = hiddenIn(hide);
  return (
    <Await asked={asked}>
      {(slice) => {
        if (slice.places.length === 0) {
          return (
            <Empty icon="map" title="Nothing to draw yet">
              The map appears when the brain has files.
            </Empty>
          );
        }
        const [{ places, lines }, open] = [filtered(slice, hidden), slice.trail.at(-1)?.key.slice(2) ?? "0"];
        const placeHref = ({ key, kind }: Place) => {
          if (kind === "community") return href("map", { c: key.slice(2), hide });
          return href("map", {
            c: places.some((place) => place.key === key) ? open : undefined,
            node: key.slice(2),
            hide,
          });
        };
        const holder =
          places.find(({ key }) => key === `n:${node}`) ?? places.find(({ key }) => `n:${node}`.startsWith(`${key}#`));
        return (
          <div class="map">
            <nav class="trail" aria-label="Communities around this one">
              {slice.trail.map((place, at) => (
                <a key={place.key} href={placeHref(place)}>
                  {at === 0 ? "Whole brain" : place.title}
                </a>
              ))}
            </nav>
            <Picture
              subject={open}
              places={places}
              lines={lines}
              layout={byForce}
              chosen={a && b ? [a, b] : holder ? [holder.key] : []}
              placeHref={placeHref}
              lineHref={({ ends }) => href("map", { c: open, a: ends[0], b: ends[1], hide })}
            />
            <aside>
              {((a && b) || node) && (
                <a class="back" href={href("map", { c: open, hide })}>
                  ← Contents and filters
                </a>
              )}
              {a && b ? (
                <Evidence slice={slice} ends={[a, b]} hidden={hidden} />
              ) : node ? (
                <Brief id={node} />
              ) : (
                <>
                  <Contents places={places.filter((place) => !place.is_outside)} placeHref={placeHref} />
                  <Filters slice={slice} hidden={hidden} hiding={(hide) => href("map", { c, hide })} />
                  <p class="faint hint">
                    Open a circle to see inside it, or a line for its evidence. A dashed line is inferred.
                  </p>
                </>
              )}
            </aside>
          </div>
        );
      }}
    </Await>
  );
}

function Contents({ places, placeHref }: { places: Place[]; placeHref: (place: Place) => string }) {
  const hasGroups = places[0]?.kind === "community";
  return (
    <Panel title={hasGroups ? "Communities" : "Things"} count={places.length}>
      <ul class="rows contents">
        {places.map((place) => (
          <li key={place.key}>
            <a class="node" href={placeHref(place)} title={hasGroups ? place.keywords.join(", ") : place.key.slice(2)}>
              <i class={`dot ${hasGroups ? communityHue(Number(place.key.slice(2))) : kindHue(place.kind)}`} />
              {place.title}
            </a>
            <span class="faint">
              {place.is_inferred && "name inferred · "}
              {hasGroups ? figure(place.size) : place.kind}
            </span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Brief({ id }: { id: string }) {
  const asked = useAsk("explain", { node: id, limit: 6 });
  return (
    <Await asked={asked}>
      {(card) => (
        <>
          <header class="heading">
            <CardHeading card={card} isBrief />
          </header>
          {card.relations.map((relation) => (
            <RelationPanel
              key={relation.relation + relation.incoming}
              relation={relation}
              more={href("card", { id, all: 1 })}
            />
          ))}
        </>
      )}
    </Await>
  );
}

function Evidence({ slice, ends, hidden }: { slice: Slice; ends: [string, string]; hidden: Set<string> }) {
  const asked = useAsk("between", { ends });
  const titles = ends.map((key) => slice.places.find((place) => place.key === key)?.title);
  const end = (node: Bond["from"]) => (
    <NodeLink node={node}>{node.part && node.kind === "file" ? node.part : node.title}</NodeLink>
  );
  return (
    <Await asked={asked}>
      {({ bonds, omitted }) => (
        <>
          <header class="heading">
            <h1>{titles.join(" and ")}</h1>
          </header>
          <Panel title="Evidence" count={bonds.length + omitted}>
            <ul class="rows">
              {bonds
                .filter((bond) => !isHidden(hidden, bond.relation, bond.is_inferred))
                .map(({ from, to, relation, is_inferred, count, evidence }) => (
                  <li key={from.id + relation + to.id}>
                    <span>
                      {end(from)} <span class="faint">{relationWords(relation)}</span> {end(to)}
                    </span>
                    <small>
                      <Cite at={evidence} />
                      {count > 1 && ` and ${figure(count - 1)} more`}{" "}
                      {is_inferred && <Badge tone="plain">inferred</Badge>}
                    </small>
                  </li>
                ))}
              <More count={omitted} />
            </ul>
          </Panel>
        </>
      )}
    </Await>
  );
}
