const circle = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  brain: circle(8, 14, 6) + circle(17, 6, 3.5) + circle(19.5, 17, 2.5),
  home: "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
  search: `${circle(10.5, 10.5, 6.5)}M15.5 15.5L20 20`,
  map: `${circle(6, 7, 2.5)}${circle(18, 6, 2)}${circle(13, 17, 3.5)}M7.3 9.2l3.7 4.8M17 8l-2.5 5.7M8.5 6.8l7.5-.6`,
  report: "M6 3h9l4 4v14H6zM9.5 12h6M9.5 16h6M9.5 8H12",
  table: "M4 5h16v14H4zM4 10h16M4 14.5h16M10 5v14",
  flag: "M6 21V4h12l-3 4 3 4H6",
  bulb: "M9 17v-2.5a6 6 0 1 1 6 0V17zM10 20.5h4",
  fork: "M12 21v-8L6 7V3M12 13l6-6V3M3.5 5.5L6 3l2.5 2.5M15.5 5.5L18 3l2.5 2.5",
  canvas: "M3 4h8v6H3zM13 14h8v6h-8zM7 10v7h6",
  sun: `${circle(12, 12, 4)}M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6L19 19M5 19l1.4-1.4M17.6 6.4L19 5`,
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  alert: "M12 4l9 16H3zM12 10v4.5M12 17.2v.1",
  check: "M5 12.5l4.5 4.5L19 7.5",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
