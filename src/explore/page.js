"use strict";
// A row names its line of source in `data-line`. Rows that name the same line light up together.

const rowsIn = (element) => [...element.querySelectorAll("[data-line]")];
const panes = [...document.querySelectorAll("section")].map((section) => {
  const rows = rowsIn(section);
  const byLine = Map.groupBy(rows, (row) => row.dataset.line);
  const button = document.querySelector(`[aria-controls="${section.id}"]`);
  return { section, rows, byLine, button, view: section.querySelector(".rows") };
});
let litLine; // The line that is lit.
let held; // The row that was clicked or reached by keyboard. The pointer changes nothing while there is one.

function light(line, origin) {
  for (const pane of panes) {
    const rows = pane.byLine.get(line) ?? [];
    pane.byLine.get(litLine)?.forEach((row) => row.classList.remove("lit"));
    rows.forEach((row) => row.classList.add("lit"));
    pane.section.querySelector(".count").textContent = line && pane !== panes[0] ? `${rows.length || "none"} lit` : "";
    if (pane !== origin) reveal(pane, rows);
  }
  litLine = line;
}

// Scrolls to the first of the rows, unless one of them is in view.
function reveal({ view }, rows) {
  const frame = view.getBoundingClientRect();
  const inView = (row) => {
    const box = row.getBoundingClientRect();
    return box.top >= frame.top && box.bottom <= frame.bottom && box.left >= frame.left && box.left < frame.right - 80;
  };
  if (rows.length === 0 || rows.some(inView)) return;
  const box = rows[0].getBoundingClientRect();
  view.scrollBy(0, box.top - frame.top - frame.height / 4);
  rows[0].closest("figure")?.scrollBy(box.left - frame.left - (frame.width - box.width) / 2, 0);
}

function hold(row, pane) {
  held?.classList.remove("held");
  held = row;
  held?.classList.add("held");
  light(row?.dataset.line, pane);
  const source = panes[0].byLine.get(litLine)?.[0];
  document.querySelector("output").textContent = source ? `Holding line ${source.dataset.number}` : "";
}

// Moves on from the held row, or else from the lit line's first row in this pane.
function move(pane, key) {
  const last = pane.rows.length - 1;
  const at = pane.rows.indexOf(pane.section.contains(held) ? held : pane.byLine.get(litLine)?.[0]);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: last }[key];
  const row = pane.rows[Math.max(0, Math.min(to, last))];
  if (row) {
    hold(row, pane);
    row.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  return row !== undefined;
}

for (const pane of panes) {
  const rowAt = (event) => event.target.closest("[data-line]") ?? undefined;
  pane.view.addEventListener("mousemove", (event) => {
    const line = rowAt(event)?.dataset.line;
    if (!held && line !== litLine) light(line, pane);
  });
  pane.view.addEventListener("click", (event) => hold(rowAt(event) === held ? undefined : rowAt(event), pane));
  pane.view.addEventListener("keydown", (event) => move(pane, event.key) && event.preventDefault());
  pane.button.addEventListener("click", () => {
    pane.section.hidden = !pane.section.hidden;
    pane.button.setAttribute("aria-pressed", !pane.section.hidden);
    light(litLine);
  });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  if (event.key === "Escape") hold(undefined);
  panes[event.key - 1]?.button.click();
});

document.querySelector("#theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
