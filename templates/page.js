"use strict";
const { titles, releases, rows } = JSON.parse(document.getElementById("data").textContent);
// Rows enter the document in batches, so that the first are there at once.
const BATCH = 400;
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const versionOf = (release) => release.version ?? "Unreleased";

/** The address holds the whole view, so that it can be shared and Back restores it. */
let view = readView();
/** The matching rows that are not in the document yet. */
let waiting = [];
let nextBatch;

/** @returns {{search: string, version: string, categories: Set<string>, modules: Set<string>, entry: string}} */
function readView() {
  const address = new URLSearchParams(location.hash.slice(1));
  return {
    search: address.get("search") ?? "",
    version: address.get("version") ?? "",
    categories: new Set(address.getAll("category")),
    modules: new Set(address.getAll("module")),
    entry: address.get("entry") ?? "",
  };
}

/** @param {object} changes @param {boolean} replaces Whether Back passes over the view that it follows. */
function go(changes, replaces = false) {
  view = { ...view, entry: "", ...changes };
  const parts = [
    ["search", view.search],
    ["version", view.version],
    ...[...view.categories].map((category) => ["category", category]),
    ...[...view.modules].map((module) => ["module", module]),
  ];
  const address = `#${new URLSearchParams(parts.filter(([key, value]) => value || key === "module"))}`;
  history[replaces ? "replaceState" : "pushState"](null, "", address);
  show();
}

/** @param {Set<string>} chosen @param {string} item @returns {Set<string>} */
function toggled(chosen, item) {
  const next = new Set(chosen);
  if (!next.delete(item)) next.add(item);
  return next;
}

/** @param {string} tag @param {object} properties @param {...(Node|string)} children */
function make(tag, properties, ...children) {
  const { hue, ...rest } = properties;
  const node = Object.assign(document.createElement(tag), rest);
  if (hue) node.style.setProperty("--hue", `var(--${hue})`);
  node.append(...children);
  return node;
}

/** @param {object[]} items @param {(item: object) => string[]} keys @returns {Map<string, object[]>} */
function groupBy(items, keys) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keys(item)) (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

/** @param {string[]} runs Kept, removed and added words, in turn. @param {string} [leftOut] @returns {(Node|string)[]} */
function drawRuns(runs, leftOut) {
  return runs.flatMap((run, index) => {
    const tag = ["span", "del", "ins"][index % 3];
    return run && tag !== leftOut ? [make(tag, {}, run), " "] : [];
  });
}

/** @param {object} row @returns {HTMLElement} */
function drawRow(row) {
  const release = releases.length > 1 ? `${versionOf(releases[row.release])} · ` : "";
  const link = make("a", { href: `#entry=${row.id}`, className: "label" }, `${release}${titles[row.category]} · ${row.kind}`);
  const heading = make("div", {}, link, row.place ? make("span", { className: "place" }, row.place) : "");
  const item = make("li", { hue: row.category, id: row.id, tabIndex: -1 }, heading, make("div", { innerHTML: row.html }));
  if (row.uses) item.append(make("ul", { className: "uses" }, ...row.uses.map((line) => make("li", { innerHTML: line }))));
  if (row.words) item.append(make("p", { className: "words" }, ...drawRuns(row.words)));
  if (row.sides) {
    const side = (name, other) => [make("dt", {}, name), make("dd", {}, ...drawRuns(row.sides, other))];
    item.append(make("dl", {}, ...side("Was", "ins"), ...side("Now", "del")));
  }
  const names = row.names.split("\n").length;
  if (names > 1) {
    item.append(make("details", {}, make("summary", {}, `${count(names)} names`), make("pre", {}, row.names)));
  }
  return item;
}

/** @param {number} most */
function addRows(most) {
  clearTimeout(nextBatch);
  const batch = document.createDocumentFragment();
  for (const row of waiting.splice(0, most)) batch.append((row.node ??= drawRow(row)));
  byId("rows").append(batch);
  if (waiting.length > 0) nextBatch = setTimeout(addRows, 0, BATCH);
}

/** @param {object} row @returns {string} */
function textOf(row) {
  const entities = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };
  const html = [row.html, ...(row.uses ?? [])].join(" ");
  const sentence = html.replace(/<[^>]*>/g, "").replace(/&\w+;/g, (entity) => entities[entity] ?? entity);
  return [row.kind, sentence, row.names, row.place, ...(row.words ?? []), ...(row.sides ?? [])].join(" ").toLowerCase();
}

/** @param {object[]} counted The rows that the other filters let through. */
function showCategories(counted) {
  const groups = groupBy(counted, (row) => [row.category]);
  for (const button of byId("categories").children) {
    const { category } = button.dataset;
    button.textContent = `${titles[category]} ${count(groups.get(category)?.length ?? 0)}`;
    button.ariaPressed = String(view.categories.has(category));
  }
}

/** @param {object[]} counted The rows that the other filters let through. */
function showModules(counted) {
  const groups = groupBy(counted, (row) => row.modules);
  const most = Math.max(1, ...[...groups.values()].map((group) => group.length));
  for (const button of byId("chart").children) {
    const { module } = button.dataset;
    const own = groups.get(module) ?? [];
    const parts = [...groupBy(own, (row) => [row.category])];
    const segments = parts.map(([category, some]) => {
      const segment = make("span", { hue: category });
      segment.style.width = `${(100 * some.length) / most}%`;
      return segment;
    });
    const [name, bar, total] = button.children;
    bar.replaceChildren(...segments);
    total.textContent = count(own.length);
    const counts = parts.map(([category, some]) => `${titles[category]} ${some.length}`);
    button.title = button.ariaLabel = `${name.textContent}: ${counts.join(", ") || "none"}`;
    button.ariaPressed = String(view.modules.has(module));
    button.hidden = own.length === 0 && !view.modules.has(module) && button !== document.activeElement;
  }
}

function show() {
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("version").value = view.version;
  const words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
  const isInVersion = (release) => !view.version || versionOf(release) === view.version;
  const isInCategory = (row) => view.categories.size === 0 || view.categories.has(row.category);
  const isInModule = (row) => view.modules.size === 0 || row.modules.some((module) => view.modules.has(module));
  const hasWords = (row) => words.every((word) => (row.text ??= textOf(row)).includes(word));
  const found = rows.filter((row) => isInVersion(releases[row.release]) && hasWords(row));
  showCategories(found.filter(isInModule));
  showModules(found.filter(isInCategory));
  releases.forEach((release, index) => (byId("releases").children[index].hidden = !isInVersion(release)));

  waiting = found.filter((row) => isInCategory(row) && isInModule(row));
  byId("status").textContent = `${count(waiting.length)} of ${count(rows.length)} entries`;
  const linked = waiting.findIndex((row) => row.id === view.entry);
  byId("rows").querySelector(".linked")?.classList.remove("linked");
  byId("rows").replaceChildren();
  addRows(linked + BATCH);
  if (linked >= 0) {
    byId(view.entry).classList.add("linked");
    byId(view.entry).focus({ preventScroll: true });
    byId(view.entry).scrollIntoView();
  } else {
    scrollTo(0, 0);
  }
}

function drawControls() {
  for (const release of releases) {
    const heading = make("strong", {}, `${versionOf(release)}${release.date ? ` (${release.date})` : ""}: `);
    byId("releases").append(make("p", {}, heading, make("span", { innerHTML: release.summary }), ` Suggested bump: ${release.bump}.`));
  }
  const versions = releases.map((release) => new Option(versionOf(release)));
  byId("version").append(new Option("All versions", ""), ...versions);
  byId("version").hidden = releases.length < 2;

  const categories = groupBy(rows, (row) => [row.category]);
  for (const category of Object.keys(titles).filter((category) => categories.has(category))) {
    const button = make("button", { type: "button", hue: category });
    button.dataset.category = category;
    button.onclick = () => go({ categories: toggled(view.categories, category) });
    byId("categories").append(button);
  }
  const modules = [...groupBy(rows, (row) => row.modules)].sort((left, right) => right[1].length - left[1].length);
  for (const [module] of modules) {
    const name = make("span", { className: "name" }, module.slice(module.lastIndexOf(".") + 1) || "(package)");
    const button = make("button", { type: "button" }, name, make("span", { className: "bar" }), make("span", { className: "count" }));
    button.dataset.module = module;
    button.onclick = () => go({ modules: toggled(view.modules, module) });
    byId("chart").append(button);
  }
}

byId("filters").onsubmit = (event) => event.preventDefault();
byId("search").oninput = ({ target }) => go({ search: target.value }, view.search !== "");
byId("version").onchange = ({ target }) => go({ version: target.value });
byId("clear").onclick = () => go({ search: "", version: "", categories: new Set(), modules: new Set() });
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
// A link to the entries would replace the view in the address.
document.querySelector(".skip").onclick = (event) => {
  event.preventDefault();
  byId("entries").focus();
};
document.onkeydown = (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
};
history.scrollRestoration = "manual";
onpopstate = () => {
  view = readView();
  show();
};
onbeforeprint = () => addRows(Infinity);
// The bar stays on top, so what gets the focus must stop below it.
const measureBar = () => document.documentElement.style.setProperty("--bar", `${byId("filters").offsetHeight}px`);
new ResizeObserver(measureBar).observe(byId("filters"));
drawControls();
showCategories(rows);
measureBar();
show();
