// The table of outcomes. It draws one page of the rows that pass the filters, and the address holds that view.
// Whatever comes from a model is set as text, never as markup.

/**
 * @typedef {{sets: [members: string, how: string][], note: string}} Sets
 * @typedef {{size: string, classes: number[], alone: number[], values: Values, coalitions: Sets, blockers: Sets}} Entry
 * @typedef {{name: string, doc: string, facts: string, values: Values, rows: [entry: number, configs: number[]][]}} Outcome
 * @typedef {{source: string, configs: string[], classes: string[], defaults: Values, entries: Entry[], outcomes: Outcome[]}} Model
 * @typedef {{model: Model, outcome: Outcome, entry: Entry, configs: number[], searchable: Searchable}} Row
 */

const PAGE_SIZE = 50;
const VIEW = "#outcomes?";

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no #${id}`);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @type {Model[]} */
const models = JSON.parse(byId("data", HTMLScriptElement).text);
const search = byId("search", HTMLInputElement);
const config = byId("config", HTMLSelectElement);
const alone = byId("alone", HTMLSelectElement);
const principal = byId("principal", HTMLSelectElement);
const size = byId("size", HTMLSelectElement);
const onlyOutcome = byId("outcome", HTMLInputElement);
const fields = [search, config, alone, principal, size, onlyOutcome];
const previous = byId("previous", HTMLButtonElement);
const next = byId("next", HTMLButtonElement);
const statusLine = byId("status", HTMLElement);

/** @param {Sets} sets */
const setTexts = ({ sets, note }) => [...sets.map((set) => set.join(" ")), note];

/** @type {Row[]} */
const rows = models.flatMap((model) =>
  model.outcomes.flatMap((outcome) =>
    outcome.rows.map(([position, configs]) => {
      const entry = model.entries[position];
      const names = configs.map((each) => model.configs[each]).join(", ");
      const source = models.length > 1 ? model.source : "";
      const texts = [outcome.name, outcome.doc, outcome.facts, names, source, entry.size];
      const searchable = searchableOf(
        [...texts, ...setTexts(entry.coalitions), ...setTexts(entry.blockers)],
        [...new Map([...model.defaults, ...outcome.values]), ...entry.values],
      );
      return { model, outcome, entry, configs, searchable };
    }),
  ),
);

let matching = rows;
let first = 0;
/** Each letter of a search replaces the one before it in the history. */
let isTyping = false;

/**
 * The value of a configuration in the menu and in the address.
 * @param {Model} model
 * @param {number} position
 */
const configKey = (model, position) => (models.length > 1 ? `${model.source} ` : "") + model.configs[position];

function fillFilters() {
  for (const model of models) {
    const group = document.createElement("optgroup");
    group.label = model.source;
    if (models.length > 1) {
      group.append(new Option(`all of ${model.source}`, model.source));
      config.append(group);
    }
    for (const [position, name] of model.configs.entries()) {
      (models.length > 1 ? group : config).append(new Option(name, configKey(model, position)));
    }
  }
  const classes = models.flatMap((model) => {
    const used = new Set(model.entries.flatMap((entry) => entry.classes));
    return model.classes.filter((_, position) => used.has(position));
  });
  for (const name of new Set(classes)) {
    for (const menu of [alone, principal]) menu.append(new Option(name, name));
  }
  const sizes = [...new Set(rows.map((row) => row.entry.size))];
  sizes.sort((one, other) => one.localeCompare(other, "en", { numeric: true }));
  for (const name of sizes) size.append(new Option(name, name));
}

/** @param {number} page from 0 */
function applyFilters(page) {
  const isFound = searchFor(search.value);
  matching = rows.filter(({ model, outcome, entry, configs, searchable }) => {
    /** @type {(classes: number[], menu: HTMLSelectElement) => boolean} */
    const has = (classes, menu) => !menu.value || classes.some((each) => model.classes[each] === menu.value);
    const keys = ["", models.length > 1 ? model.source : "", ...configs.map((each) => configKey(model, each))];
    return (
      keys.includes(config.value) &&
      ["", outcome.name].includes(onlyOutcome.value) &&
      ["", entry.size].includes(size.value) &&
      has(entry.classes, principal) &&
      (has(entry.alone, alone) || entry.size === "0") &&
      isFound(searchable)
    );
  });
  first = PAGE_SIZE * Math.max(0, Math.min(page, Math.ceil(matching.length / PAGE_SIZE) - 1));
  draw(PAGE_SIZE);
}

/** A page that is shown inside another, as in a notebook, has no address of its own. */
const hasAddress = location.protocol !== "about:";

/** @param {boolean} replaces */
function writeAddress(replaces) {
  const view = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.id, field.value]));
  if (first > 0) view.set("page", `${first / PAGE_SIZE + 1}`);
  if (hasAddress) history[replaces ? "replaceState" : "pushState"](null, "", VIEW + view);
}

/** @param {string} hash */
function show(hash) {
  const view = new URLSearchParams(hash.startsWith(VIEW) ? hash.slice(VIEW.length) : "");
  for (const field of fields) {
    const value = view.get(field.id) ?? "";
    // A name that the menu lacks must find nothing, and not everything.
    const isLacking = field instanceof HTMLSelectElement && ![...field.options].some((it) => it.value === value);
    if (isLacking) field.append(new Option(value, value));
    field.value = value;
  }
  isTyping = false;
  applyFilters(Math.trunc(Number(view.get("page")) || 1) - 1);
  document.getElementById(hash.startsWith(VIEW) ? "outcomes" : hash.slice(1))?.scrollIntoView();
}

/**
 * @param {string} title what a narrow screen shows in place of the column's heading
 * @param {...(Node | string)} children
 */
function cell(title, ...children) {
  const made = element("td", "", element("div", "", ...children));
  made.dataset.title = title;
  return made;
}

/** @param {string} text */
const aside = (text) => (text ? element("small", "", text) : "");

/** @param {Sets} sets */
function setList({ sets, note }) {
  const list = element("ul", "plain");
  for (const [members, how] of sets) list.append(element("li", "", members, " ", aside(how)));
  if (note) list.append(element("li", "faint note", note));
  return list;
}

/** @param {Row} row */
function tableRow({ model, outcome, entry, configs }) {
  const names = configs.map((position) => model.configs[position]).join(", ");
  const link = element("a", "", element("strong", "", outcome.name));
  link.setAttribute("href", VIEW + new URLSearchParams({ outcome: outcome.name }));
  const heading = element("th", "", link, aside(outcome.doc), aside(outcome.facts));
  heading.setAttribute("scope", "row");
  return element(
    "tr",
    "",
    heading,
    cell("In", element("div", "", names), aside(models.length > 1 ? model.source : "")),
    cell("Fewest", entry.size),
    cell("Coalitions", setList(entry.coalitions)),
    cell("Blockers", setList(entry.blockers)),
  );
}

/** @param {number} count */
function draw(count) {
  const shown = matching.slice(first, first + count);
  const body = byId("rows", HTMLTableSectionElement);
  body.replaceChildren();
  for (const row of shown) body.append(tableRow(row));

  const [from, to, found, all] = [first + 1, first + shown.length, matching.length, rows.length].map((number) =>
    number.toLocaleString("en"),
  );
  const filtered = matching.length < rows.length ? `, filtered from ${all}` : "";
  const only = onlyOutcome.value ? `. Only ${onlyOutcome.value} is shown` : "";
  statusLine.textContent = (shown.length ? `Rows ${from} to ${to} of ${found}` : "No rows") + filtered + only;
  // A button that is really disabled would drop the keyboard's focus.
  previous.ariaDisabled = `${first === 0}`;
  next.ariaDisabled = `${first + count >= matching.length}`;
  byId("pager", HTMLElement).hidden = matching.length <= count;
}

/** @param {number} pages */
function turn(pages) {
  const before = first;
  applyFilters(first / PAGE_SIZE + pages);
  isTyping = false;
  if (first !== before) writeAddress(false);
}

/** @param {boolean} isTyped */
function refilter(isTyped) {
  applyFilters(0);
  writeAddress(isTyped && isTyping);
  isTyping = isTyped;
}

/** Paper has no buttons, so it gets every row that matches, with everything unfolded. */
function beforePrint() {
  const onScreen = first;
  const closed = [...document.querySelectorAll("details")].filter((details) => !details.open);
  for (const details of closed) details.open = true;
  first = 0;
  draw(matching.length);
  const restore = () => {
    for (const details of closed) details.open = false;
    first = onScreen;
    draw(PAGE_SIZE);
  };
  window.addEventListener("afterprint", restore, { once: true });
}

const filters = byId("filters", HTMLFormElement);
filters.addEventListener("input", (event) => refilter(event.target === search));
filters.addEventListener("submit", (event) => event.preventDefault());
byId("clear", HTMLButtonElement).addEventListener("click", () => {
  for (const field of fields) field.value = "";
  refilter(false);
});
previous.addEventListener("click", () => turn(-1));
next.addEventListener("click", () => turn(1));
window.addEventListener("beforeprint", beforePrint);
window.addEventListener("popstate", () => show(location.hash));
document.addEventListener("click", (event) => {
  const hash = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  if (hasAddress || !hash) return;
  event.preventDefault();
  show(hash);
});

fillFilters();
byId("table", HTMLElement).hidden = false;
show(location.hash);
