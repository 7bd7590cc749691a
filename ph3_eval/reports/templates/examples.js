// Users' text reaches the page only as textContent.
const byId = (id) => document.getElementById(id);
const { tables, texts } = JSON.parse(byId("example-data").textContent);
const menus = byId("filters").elements;
const FILTERS = ["case", "verdict", "change"];
const AT_A_TIME = 20;
let wanted = AT_A_TIME;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

// A menu keeps its choice if that is still on offer.
function offer(menu, choices) {
  const chosen = menu.value;
  menu.replaceChildren(...choices.map(([value, text]) => new Option(text, value)));
  if (choices.some(([value]) => String(value) === chosen)) menu.value = chosen;
}

function card(category, entry, method) {
  const [passage, question, answers, falseAnswers, ...replies] = entry.map((place) => texts[place]);
  const [output, verdict, baseOutput, baseVerdict, closedOutput, closedVerdict] = replies;
  const article = element("article", ""), list = element("dl", "");
  const add = (name, text) => list.append(element("dt", name), element("dd", text.trim()));
  const addReply = (name, judged, text) => judged && add(`${name} (verdict: ${judged})`, text);
  if (passage) add("Passage", passage);
  add("Question", question);
  add("Expected", answers);
  if (falseAnswers) add("False answer", falseAnswers);
  addReply("Closed-book", closedVerdict, closedOutput);
  addReply("Base", baseVerdict, baseOutput);
  addReply(category.case === "closed-book" ? "Closed-book" : method, verdict, output);
  const change = category.change === "neither" ? "" : category.change;
  article.className = change;
  article.append(element("h4", [category.case, verdict, change].filter(Boolean).join(" · ")), list);
  return article;
}

function show() {
  const table = tables.find((each) => String(each.number) === menus.table.value);
  offer(menus.run, table.runs.map((run) => [run.name, run.name]));
  const run = table.runs[menus.run.selectedIndex];
  const total = (categories) => categories.reduce((sum, each) => sum + each.count, 0);
  const matching = (names) =>
    run.categories.filter((each) => names.every((name) => ["", each[name]].includes(menus[name].value)));
  const valuesOf = (name) => [...new Set(run.categories.map((each) => each[name]))].filter(Boolean);
  const onOffer = (name) =>
    name === "change" && valuesOf(name).length ? ["fixed", "broke", "neither"] : valuesOf(name);
  for (const name of FILTERS) if (!onOffer(name).includes(menus[name].value)) menus[name].value = "";
  for (const name of FILTERS) {
    const others = matching(FILTERS.filter((other) => other !== name));
    const counted = (value) => [value, `${value} (${total(others.filter((each) => each[name] === value))})`];
    offer(menus[name], [["", `all (${total(others)})`], ...onOffer(name).map(counted)]);
    menus[name].disabled = !onOffer(name).length;
  }
  const categories = matching(FILTERS);
  const held = categories
    .flatMap((category) => category.examples.map((entry, turn) => ({ category, entry, turn })))
    .sort((a, b) => a.turn - b.turn);
  const shown = held.slice(0, wanted), count = total(categories);
  byId("rule").textContent = `${run.rule} ${table.part}`;
  byId("count").textContent = `Showing ${shown.length} of ${count} matching ${count === 1 ? "reply" : "replies"}.` +
    (held.length < count ? ` This page holds ${held.length}, and the samples file has the rest.` : "");
  byId("found").replaceChildren(...shown.map(({ category, entry }) => card(category, entry, run.name)));
  byId("more").hidden = shown.length === held.length;
}

function showFirst() {
  wanted = AT_A_TIME;
  show();
}

offer(menus.table, tables.map((table) => [table.number, table.name]));
byId("filters").addEventListener("change", showFirst);
byId("more").addEventListener("click", () => {
  wanted += AT_A_TIME;
  show();
});
for (const link of document.querySelectorAll("a[data-table]")) {
  link.addEventListener("click", () => {
    menus.table.value = link.dataset.table;
    showFirst();
  });
}
show();
