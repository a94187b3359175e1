"use strict";
// A row names its line of source in `data-line`. Rows that name the same line light up together.

const panes = [...document.querySelectorAll("section")].map((section) => {
  const rows = [...section.querySelectorAll("[data-line]")];
  const byLine = Map.groupBy(rows, (row) => row.dataset.line);
  const button = document.querySelector(`[aria-controls="${section.id}"]`);
  return { section, rows, byLine, button, view: section.querySelector(".rows"), place: undefined, zoom: 1 };
});
const source = panes[0];
let litLine; // The line that is lit.
let held; // The row that was clicked or reached by keyboard. The pointer changes nothing while there is one.

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const boxOf = (element) => element.getBoundingClientRect();
const litRows = (pane) => pane.byLine.get(litLine) ?? [];

function light(line, origin) {
  for (const pane of panes) litRows(pane).forEach((row) => row.classList.remove("lit"));
  litLine = line;
  for (const pane of panes) litRows(pane).forEach((row) => row.classList.add("lit"));
  for (const pane of panes) if (pane !== origin) reveal(pane);
  panes.slice(1).forEach(describe);
}

// Says how many rows are lit, and in whose code those in view are.
function describe(pane) {
  const [rows, frame] = [litRows(pane), frameOf(pane)];
  const shown = rows.filter((row) => fits(boxOf(row), frame));
  const hosts = new Set(shown.map((row) => row.closest("[data-function]")?.dataset.function).filter(Boolean));
  const owners = source.byLine.get(litLine)?.[0].dataset.owners?.split("\n") ?? [];
  const where = (host) => (owners.length === 0 || owners.includes(host) ? `in ${host}` : `${owners[0]} inlined in ${host}`);
  const count = shown.length < rows.length ? `${shown.length} of ${rows.length} lit` : `${rows.length || "none"} lit`;
  pane.section.querySelector(".count").textContent = litLine ? [count, ...[...hosts].map(where)].join(", ") : "";
}

function frameOf({ view }) {
  const { left, top } = boxOf(view);
  return new DOMRect(left, top, view.clientWidth, view.clientHeight);
}

// Whether a box would be in the frame after scrolling by `x` and `y`. Of one that is too big, its start will do.
function fits(box, frame, x = 0, y = 0) {
  const [left, top] = [box.left - x - frame.left, box.top - y - frame.top];
  const [width, height] = [Math.min(box.width, frame.width - 20), Math.min(box.height, frame.height - 20)];
  return left >= -1 && top >= -1 && left + width <= frame.width + 1 && top + height <= frame.height + 1;
}

// How far to scroll sideways to put a box of a graph in the middle.
const sideways = (box, frame) => box.left - frame.left - Math.max(4, (frame.width - box.width) / 2);

// Scrolls to where the most lit rows are in view, unless as many already are.
function reveal(pane) {
  const frame = frameOf(pane);
  const all = litRows(pane).map((row) => ({ box: boxOf(row), figure: row.closest("figure") }));
  let [best, most] = [undefined, all.filter(({ box }) => fits(box, frame)).length];
  const step = Math.ceil(all.length / 200);
  for (const first of all.filter((_, index) => index % step === 0)) {
    const [x, y] = [first.figure ? sideways(first.box, frame) : 0, first.box.top - frame.top];
    const shown = all.filter(({ box, figure }) => figure === first.figure && fits(box, frame, x, y));
    if (shown.length > most) [best, most] = [{ x, y, shown, figure: first.figure }, shown.length];
  }
  if (!best) return;
  const bottom = best.shown.reduce((lowest, { box }) => Math.max(lowest, box.bottom), -Infinity);
  const spare = Math.max(0, frame.bottom + best.y - bottom);
  pane.view.scrollBy(0, best.y - Math.floor(spare / 2));
  best.figure?.scrollBy(best.x, 0);
}

// A wide graph may have nothing in its top left corner, so each starts at its entry block.
function open(pane) {
  const frame = frameOf(pane);
  const figures = [...pane.view.querySelectorAll("figure")];
  const distances = figures.map((figure) => sideways(boxOf(figure.querySelector(".block")), frame));
  figures.forEach((figure, index) => figure.scrollBy(distances[index], 0));
}

function hold(row, pane) {
  held?.classList.remove("held");
  held = row;
  held?.classList.add("held");
  if (row) pane.place = row;
  light(row?.dataset.line, pane);
  const number = source.byLine.get(litLine)?.[0].dataset.number;
  document.querySelector("output").textContent = number ? `Holding line ${number}` : "";
}

// Moves on from the held row, a lit one or the one that was last held here, whichever is in view.
function move(pane, key) {
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, End: Infinity }[key];
  if (!step || pane.rows.length === 0) return false;
  const frame = frameOf(pane);
  const inView = (row) => row && fits(boxOf(row), frame);
  const from = pane.section.contains(held) ? held : [...litRows(pane), pane.place].find(inView);
  const firstInView = () => pane.rows.findIndex((row) => boxOf(row).top >= frame.top - 1);
  const to = from ? pane.rows.indexOf(from) + step : Number.isFinite(step) ? firstInView() : step;
  const row = pane.rows[clamp(to, 0, pane.rows.length - 1)];
  row.scrollIntoView({ block: "nearest", inline: "nearest" });
  hold(row, pane);
  return true;
}

const figureAt = (pane, y) => [...pane.view.querySelectorAll("figure")].find((figure) => boxOf(figure).bottom > y);

// Scales a pane's graphs about a point, which is the pane's middle unless it is given.
function zoom(pane, factor, point) {
  const frame = frameOf(pane);
  const { x, y } = point ?? { x: frame.left + frame.width / 2, y: frame.top + frame.height / 2 };
  const figure = figureAt(pane, y) ?? figureAt(pane, frame.top);
  if (!figure) return;
  const before = boxOf(figure.firstChild);
  pane.zoom = clamp(pane.zoom * factor, 0.15, 3);
  pane.view.style.setProperty("--zoom", pane.zoom);
  open(pane);
  const after = boxOf(figure.firstChild);
  const scale = after.width / before.width;
  figure.scrollBy(after.left + (x - before.left) * scale - x, 0);
  pane.view.scrollBy(0, after.top + (y - before.top) * scale - y);
}

function addPanningAndZooming(pane) {
  const { view, section } = pane;
  let drag; // Where the mouse was pressed, and whether it has moved since.
  view.addEventListener("mousedown", (event) => (drag = { last: event, figure: event.target.closest("figure") }));
  addEventListener("mousemove", (event) => {
    if (!drag || event.buttons !== 1) return;
    const [x, y] = [drag.last.x - event.x, drag.last.y - event.y];
    if (!drag.hasMoved && Math.hypot(x, y) < 4) return;
    drag.figure?.scrollBy(x, 0);
    view.scrollBy(0, y);
    drag = { ...drag, last: event, hasMoved: true };
  });
  section.addEventListener("click", (event) => {
    if (drag?.hasMoved && view.contains(event.target)) event.stopPropagation();
    drag = undefined;
  }, { capture: true });
  view.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(pane, Math.exp(-clamp(event.deltaY, -25, 25) / 100), event);
  }, { passive: false });
  let spread; // How far apart two fingers were.
  view.addEventListener("touchstart", () => (spread = undefined), { passive: true });
  view.addEventListener("touchmove", ({ touches: [first, second] }) => {
    if (!second) return;
    const now = Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY);
    zoom(pane, now / (spread || now), { x: (first.clientX + second.clientX) / 2, y: (first.clientY + second.clientY) / 2 });
    spread = now;
  }, { passive: true });
  view.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const [x, factor] = [{ ArrowLeft: -80, ArrowRight: 80 }[event.key], { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key]];
    if (x) view.querySelectorAll("figure").forEach((figure) => figure.scrollBy(x, 0));
    if (factor) zoom(pane, factor);
  });
  for (const button of section.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoom(pane, Number(button.dataset.zoom)));
  }
}

// After the panes have changed size.
function refresh() {
  panes.forEach(open);
  light(litLine);
}

// Gives one pane all the room beside the source, or ends that.
function enlarge(pane) {
  for (const other of panes) other.section.classList.toggle("large", other === pane && !other.section.matches(".large"));
  refresh();
}

for (const pane of panes) {
  const rowAt = (event) => event.target.closest("[data-line]") ?? undefined;
  pane.view.addEventListener("mousemove", (event) => {
    const line = rowAt(event)?.dataset.line;
    if (!held && !event.buttons && line !== litLine) light(line, pane);
  });
  pane.view.addEventListener("click", (event) => {
    pane.view.focus({ preventScroll: true });
    hold(rowAt(event) === held ? undefined : rowAt(event), pane);
  });
  pane.view.addEventListener("keydown", (event) => move(pane, event.key) && event.preventDefault());
  if (pane !== source) pane.view.addEventListener("scrollend", () => describe(pane), { capture: true });
  pane.section.querySelector(".enlarge")?.addEventListener("click", () => enlarge(pane));
  pane.button.addEventListener("click", () => {
    pane.section.hidden = !pane.section.hidden;
    pane.button.setAttribute("aria-pressed", !pane.section.hidden);
    enlarge(undefined);
  });
  if (pane.view.querySelector("figure")) addPanningAndZooming(pane);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  if (event.key === "Escape") hold(undefined);
  if (event.key === "f") event.target.closest("section")?.querySelector(".enlarge")?.click();
  [...document.querySelectorAll("[aria-keyshortcuts]")].find((button) => button.ariaKeyShortcuts === event.key)?.click();
});

document.querySelector("#theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

refresh();
