"use strict";
const { titles, releases, rows } = JSON.parse(document.getElementById("data").textContent);
// Only this many rows enter the document at a time, which keeps thousands of entries quick.
const PAGE = 150;
const state = { words: [], categories: new Set(), area: null, shown: 0, matches: [] };
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");

/** @param {string} tag @param {object} properties @param {...(Node|string)} children */
function make(tag, properties, ...children) {
  const { hue, ...rest } = properties;
  const node = Object.assign(document.createElement(tag), rest);
  if (hue) node.style.setProperty("--hue", `var(--${hue})`);
  node.append(...children);
  return node;
}

/** @param {object[]} items @param {(item: object) => string} key @returns {Map<string, object[]>} */
function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return groups;
}

/** @param {object} row @returns {HTMLElement} */
function entry(row) {
  const release = releases.length > 1 ? `${releases[row.release].version ?? "Unreleased"} · ` : "";
  const label = make("div", { className: "label" }, `${release}${titles[row.category]} · ${row.kind}`);
  const item = make("li", { hue: row.category }, label, make("div", { innerHTML: row.html }));
  if (row.words) {
    const runs = row.words.flatMap((run, index) => (run ? [make(["span", "del", "ins"][index % 3], {}, run), " "] : []));
    item.append(make("p", { className: "words" }, ...runs));
  }
  if (row.related) {
    const names = row.related.map((name) => make("li", {}, make("code", {}, name)));
    if (row.more) names.push(make("li", {}, `and ${count(row.more)} more`));
    const summary = make("summary", {}, `Related names (${count(row.related.length + (row.more ?? 0))})`);
    item.append(make("details", {}, summary, make("ul", {}, ...names)));
  }
  return item;
}

function showMore() {
  const next = state.matches.slice(state.shown, state.shown + PAGE).map(entry);
  state.shown += next.length;
  byId("rows").append(...next);
  byId("more").hidden = state.shown >= state.matches.length;
  byId("more").textContent = `Show more (${count(state.matches.length - state.shown)} left)`;
  return next[0];
}

/** @param {object[]} visible */
function drawChart(visible) {
  const areas = [...groupBy(visible, (row) => row.area)].sort((left, right) => right[1].length - left[1].length);
  const bars = areas.map(([area, own]) => {
    const parts = [...groupBy(own, (row) => row.category)];
    const segments = parts.map(([category, some]) => {
      const segment = make("span", { hue: category });
      segment.style.width = `${(100 * some.length) / areas[0][1].length}%`;
      return segment;
    });
    const name = area.slice(area.indexOf(".") + 1) || "(package)";
    const title = `${name}: ${parts.map(([category, some]) => `${titles[category]} ${some.length}`).join(", ")}`;
    const bar = make(
      "button",
      { type: "button", title, ariaLabel: title, ariaPressed: String(area === state.area) },
      make("span", { className: "name" }, name),
      make("span", { className: "bar" }, ...segments),
      make("span", { className: "count" }, count(own.length)),
    );
    bar.onclick = () => {
      state.area = area === state.area ? null : area;
      for (const other of bars) other.ariaPressed = String(other === bar && state.area !== null);
      list(visible);
    };
    return bar;
  });
  byId("chart").replaceChildren(...bars);
  if (!areas.some(([area]) => area === state.area)) state.area = null;
}

/** @param {object[]} visible */
function list(visible) {
  state.matches = visible.filter((row) => state.area === null || row.area === state.area);
  state.shown = 0;
  byId("status").textContent = `${count(state.matches.length)} of ${count(rows.length)} entries`;
  byId("rows").replaceChildren();
  showMore();
}

function update() {
  const text = (row) =>
    (row.text ??= [row.path, row.kind, row.html.replace(/<[^>]*>/g, ""), ...(row.words ?? []), ...(row.related ?? [])]
      .join(" ")
      .toLowerCase());
  const wanted = (row) => state.categories.size === 0 || state.categories.has(row.category);
  const visible = rows.filter((row) => wanted(row) && state.words.every((word) => text(row).includes(word)));
  drawChart(visible);
  list(visible);
}

for (const { version, date, bump, summary } of releases) {
  const heading = make("strong", {}, `${version ?? "Unreleased"}${date ? ` (${date})` : ""}: `);
  byId("releases").append(make("p", {}, heading, make("span", { innerHTML: summary }), ` Suggested bump: ${bump}.`));
}
const byCategory = groupBy(rows, (row) => row.category);
for (const category of Object.keys(titles).filter((category) => byCategory.has(category))) {
  const label = `${titles[category]} ${count(byCategory.get(category).length)}`;
  const button = make("button", { type: "button", hue: category, ariaPressed: "false" }, label);
  button.dataset.category = category;
  button.onclick = () => {
    if (!state.categories.delete(category)) state.categories.add(category);
    button.ariaPressed = String(state.categories.has(category));
    update();
  };
  byId("categories").append(button);
}
byId("filters").onsubmit = (event) => event.preventDefault();
byId("search").oninput = ({ target }) => {
  state.words = target.value.toLowerCase().split(/\s+/).filter(Boolean);
  update();
};
byId("more").onclick = () => Object.assign(showMore(), { tabIndex: -1 }).focus();
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
document.onkeydown = (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
};
update();
