// Draws the treemap and the table of symbols, for the search and the group that are chosen.

/**
 * @typedef {object} Item A symbol, or the sum of several.
 * @property {string} name
 * @property {number} before
 * @property {number} after
 * @property {string} [group]
 * @property {string} [kind]
 * @property {number | string | null} [keptBy] The position of its user, or why it is a root.
 * @property {Item[]} [members] Only a group has them.
 */

// Whatever would be smaller than this many pixels joins one box, so the page stays quick.
const LEAST_AREA = 400;
const ROWS_AT_A_TIME = 200;
const LABEL_HEIGHT = 16;
const SHADES = [0.001, 0.05, 0.2, 0.5];

/** @type {(id: string) => HTMLElement} */
const byId = (id) => document.getElementById(id);
/** @type {(count: number) => string} */
const withCommas = (count) => count.toLocaleString("en-US");

const data = JSON.parse(byId("data").textContent);
/** @type {Item[]} */
const symbols = data.symbols.map(([name, group, kind, before, after, keptBy]) => ({
  name,
  group: data.groups[group],
  kind,
  before: before ?? after,
  after,
  saved: (before ?? after) - after,
  keptBy,
  searchText: `${data.groups[group]}\n${name}`.toLowerCase(),
}));
const view = { group: null, sortKey: data.area, direction: -1, rows: ROWS_AT_A_TIME };

/** @type {(parent: HTMLElement, tag: string, text?: string, className?: string) => HTMLElement} */
function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

/** @type {(name: string, items: Item[]) => Item} */
function sumOf(name, items) {
  const total = (key) => items.reduce((sum, item) => sum + item[key], 0);
  return { name, before: total("before"), after: total("after") };
}

/** @type {(items: Item[]) => Item[]} */
function inGroups(items) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(item.group)) groups.set(item.group, []);
    groups.get(item.group).push(item);
  }
  return [...groups].map(([name, members]) => ({ ...sumOf(name, members), members }));
}

/** @type {(parent: HTMLElement, items: Item[], box: Box) => void} */
function drawBoxes(parent, items, box) {
  /** @type {(a: Item, b: Item) => number} */
  const largestFirst = (a, b) => b[data.area] - a[data.area];
  const all = items.filter((item) => item[data.area] > 0).sort(largestFirst);
  const leastBytes = (LEAST_AREA * sumOf("", all)[data.area]) / (box.width * box.height);
  const shown = all.filter((item) => item[data.area] >= leastBytes);
  const rest = all.slice(shown.length);
  if (rest.length > 0) shown.push(rest.length > 1 ? sumOf(`${withCommas(rest.length)} smaller`, rest) : rest[0]);
  shown.sort(largestFirst);

  const sizes = shown.map((item) => item[data.area]);
  squarify(sizes, box).forEach(({ x, y, width, height }, position) => {
    const item = shown[position];
    const shade = SHADES.filter((least) => item.before - item.after >= least * Math.max(item.before, 1)).length;
    const tile = add(parent, "div", "", item.members ? "group" : `shade${shade}`);
    Object.assign(tile.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    tile.title = `${item.name}\n${withCommas(item.before)} \u2192 ${withCommas(item.after)} bytes`;
    const hasLabel = width >= 40 && height >= LABEL_HEIGHT * (item.members ? 2 : 1);
    if (hasLabel) add(tile, "b", item.name);
    if (item.members) {
      const top = hasLabel ? LABEL_HEIGHT : 0;
      drawBoxes(tile, item.members, { x: 0, y: top, width, height: height - top });
      tile.addEventListener("click", () => zoomTo(item.name));
    } else {
      if (hasLabel && height >= 2 * LABEL_HEIGHT) add(tile, "p", withCommas(item[data.area]));
      tile.addEventListener("click", () => showWhyKept(item));
    }
  });
}

/** @type {(items: Item[]) => void} */
function drawTable(items) {
  items.sort((a, b) => view.direction * compare(a[view.sortKey], b[view.sortKey]));
  const body = byId("symbols").tBodies[0];
  body.replaceChildren();
  for (const item of items.slice(0, view.rows)) {
    const row = add(body, "tr");
    for (const bytes of [item.after, item.before, item.saved]) add(row, "td", withCommas(bytes), "number");
    add(row, "td", item.kind);
    add(row, "td", item.group);
    add(add(row, "td"), "code", item.name);
    row.addEventListener("click", () => showWhyKept(item));
  }
  byId("more").hidden = items.length <= view.rows;
}

/** @type {(item: Item) => void} */
function showWhyKept(item) {
  const path = [item];
  while (typeof path.at(-1).keptBy === "number") path.push(symbols[path.at(-1).keptBy]);
  const root = path.at(-1);
  const names = path.map((each) => each.name).reverse();
  byId("why").textContent = root.keptBy ? `Kept by ${names.join(" \u2192 ")}. ${root.name}: ${root.keptBy}.` : "";
}

/** @type {(group: string | null) => void} */
function zoomTo(group) {
  view.group = group;
  draw();
}

/** @type {() => void} */
function draw() {
  const words = byId("search").value.toLowerCase().split(" ");
  const kinds = byId("kinds").value.split(" ");
  const items = symbols.filter(
    (item) =>
      (view.group === null || item.group === view.group) &&
      kinds.includes(item.kind) &&
      words.every((word) => item.searchText.includes(word)),
  );
  const total = sumOf("", items)[data.area];
  const place = view.group === null ? "" : ` in ${view.group}`;
  byId("summary").textContent = `${withCommas(items.length)} symbols${place}, ${withCommas(total)} bytes`;
  byId("zoom-out").hidden = view.group === null;

  const treemap = byId("treemap");
  treemap.replaceChildren();
  const whole = { x: 0, y: 0, width: treemap.clientWidth, height: treemap.clientHeight };
  drawBoxes(treemap, view.group === null ? inGroups(items) : items, whole);
  drawTable(items);
}

onSort(byId("symbols"), (heading, direction) => {
  Object.assign(view, { sortKey: heading.dataset.key, direction });
  draw();
});
byId("more").addEventListener("click", () => {
  view.rows += ROWS_AT_A_TIME;
  draw();
});
byId("zoom-out").addEventListener("click", () => zoomTo(null));
byId("search").addEventListener("input", draw);
byId("kinds").addEventListener("change", draw);
window.addEventListener("resize", draw);
draw();
