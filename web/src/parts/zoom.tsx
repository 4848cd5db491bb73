import { select } from "d3-selection";
import { type ZoomTransform, zoom, zoomIdentity } from "d3-zoom";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Icon } from "./icon";

export interface Size {
  width: number;
  height: number;
}

interface Props {
  label: string;
  /** The view goes back to the whole when this changes. */
  subject: string;
  children: (size: Size, transform: ZoomTransform) => ComponentChildren;
}

const STEP = 1.4;
const PANS: Record<string, [number, number]> = {
  ArrowLeft: [60, 0],
  ArrowRight: [-60, 0],
  ArrowUp: [0, 60],
  ArrowDown: [0, -60],
};

/** An area that pans and zooms by pointer, wheel, pinch and keyboard. */
export function Zoomable({ label, subject, children }: Props) {
  const area = useRef<HTMLElement>(null);
  const [size, setSize] = useState<Size>();
  const [transform, setTransform] = useState(zoomIdentity);
  const behaviour = useMemo(() => zoom<HTMLElement, unknown>().scaleExtent([0.4, 40]).clickDistance(4), []);
  const selection = () => select(area.current as HTMLElement);
  const fit = () => behaviour.transform(selection(), zoomIdentity);
  const scale = (factor: number) => behaviour.scaleBy(selection(), factor);

  useLayoutEffect(() => {
    behaviour.on("zoom", (event: { transform: ZoomTransform }) => setTransform(event.transform));
    selection().call(behaviour).on("dblclick.zoom", null);
    const observer = new ResizeObserver(([entry]) => setSize(entry?.contentRect));
    observer.observe(area.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(fit, [subject]);

  const press = (event: KeyboardEvent) => {
    const pan = PANS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (pan) behaviour.translateBy(selection(), pan[0] / transform.k, pan[1] / transform.k);
    else if (event.key === "+" || event.key === "=") scale(STEP);
    else if (event.key === "-") scale(1 / STEP);
    else if (event.key === "0") fit();
    else return;
    event.preventDefault();
  };
  return (
    <figure class="zoomable" ref={area} aria-label={label} onKeyDown={press}>
      {size && size.width > 0 && children(size, transform)}
      <div class="zoom-buttons">
        <button type="button" aria-label="Zoom in" onClick={() => scale(STEP)}>
          <Icon name="plus" />
        </button>
        <button type="button" aria-label="Zoom out" onClick={() => scale(1 / STEP)}>
          <Icon name="minus" />
        </button>
        <button type="button" aria-label="Show all" onClick={fit}>
          <Icon name="fit" />
        </button>
      </div>
    </figure>
  );
}
