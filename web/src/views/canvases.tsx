import { useMemo } from "preact/hooks";
import { useAsk } from "../data/ask";
import type { ListedCanvas } from "../data/types";
import { Browser } from "../parts/bits";
import { Await, Empty } from "../parts/states";
import { Zoomable } from "../parts/zoom";
import { href, type Params } from "../route";
import { count } from "../words";

export function Canvases({ params }: { params: Params }) {
  const list = useAsk("canvases", {});
  const name = params.name ?? list.reply?.canvases[0]?.path;
  const asked = useAsk("canvas", name ? { name } : null);
  const choice = ({ name: title, path, nodes, fault }: ListedCanvas) => ({
    to: href("canvases", { name: path }),
    title,
    note: fault ?? count(nodes, "card"),
    isCurrent: path === name,
  });
  return (
    <Await asked={list}>
      {({ canvases }) =>
        name ? (
          <Browser title="Canvases" choices={canvases.map(choice)}>
            <Await asked={asked}>{({ svg }) => <Canvas name={name} svg={svg} />}</Await>
          </Browser>
        ) : (
          <Empty icon="canvas" title="No canvases yet">
            Make one with <code>brain canvas create</code>.
          </Empty>
        )
      }
    </Await>
  );
}

/** As an image, in which nothing can run or be fetched. */
function Canvas({ name, svg }: { name: string; svg: string }) {
  const source = useMemo(() => `data:image/svg+xml,${encodeURIComponent(svg)}`, [svg]);
  return (
    <Zoomable label="Canvas" subject={name}>
      {({ width, height }, { x, y, k }) => (
        <img
          src={source}
          alt={name}
          draggable={false}
          style={{ left: `${x}px`, top: `${y}px`, width: `${width * k}px`, height: `${height * k}px` }}
        />
      )}
    </Zoomable>
  );
}
