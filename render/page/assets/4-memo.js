// The memo: a list of groups to search. A group's content is made when it is opened.

const groupsAtOnce = 40;
const inWinner = (group) => group.goals.some((goal) => goal.in_winner);
const searchTexts = new Map();

function searchText(group) {
  if (!searchTexts.has(group)) {
    const operators = [...group.exprs, ...group.goals.flatMap((goal) => goal.choices)];
    const words = [group.subject, group.tables, group.columns, group.goals.map((goal) => goal.required), operators.map((x) => [x.operator, x.arguments, x.rule, x.enforcer])];
    searchTexts.set(group, words.flat(2).join("\n").toLowerCase());
  }
  return searchTexts.get(group);
}

// matches reports whether a group has every word, where a word such as g12 may also be its id.
const matches = (group, words) => words.every((word) => word === `g${group.id}` || searchText(group).includes(word));

function groupItem(group) {
  const exprs = group.exprs.length + (data.memo.omitted_exprs[group.id] ?? 0);
  const item = el("details", { class: "group winner", ontoggle: () => item.childElementCount === 1 && fill(item, {}, groupContent(group)) },
    el("summary", {},
      el("b", {}, `G${group.id}`),
      el("span", { class: "grow", title: group.subject }, group.subject),
      inWinner(group) && span("badge", "in the winner"),
      span("quiet size", rows(group.rows)),
      span("quiet size", count(exprs, "expression"))));
  return item;
}

function groupContent(group) {
  const entry = (view, chosen, first, x, last) =>
    el("button", { class: "entry", onclick: opens(view) },
      span("need", first), el("b", {}, x?.operator ?? "no plan"), el("span", { class: "grow quiet", title: x?.arguments }, x?.arguments),
      chosen && span("badge", "in the winner"), last);
  const omitted = data.memo.omitted_exprs[group.id];
  return [
    groupFacts(group),
    group.goals.length > 0 && el("h3", {}, "Requirements, and the winner of each"),
    group.goals.map((goal) => {
      const [winner] = goal.choices;
      return entry(() => goalView({ group, goal }), goal.in_winner, goal.required, winner, winner && span("", number(winner.total)));
    }),
    el("h3", {}, "Expressions"),
    group.exprs.map((x) => entry(() => exprView(group, x), x.in_winner, madeBy(x), x, span("quiet", x.inputs?.map((id) => `G${id}`).join(", ")))),
    omitted && aside(`And ${count(omitted, "more expression")}, not on this page.`),
  ];
}

function showMemo() {
  const { groups: all, total_groups: total, truncated } = data.memo;
  const list = $("#groups");
  // The winner's groups come first, from the root down.
  const rank = (group) => group.goals.find((goal) => goal.in_winner)?.id ?? goals.size + group.id;
  const sorted = all.toSorted((a, b) => rank(a) - rank(b));
  let found = [];
  const showMore = () => {
    const items = found.slice(list.childElementCount, list.childElementCount + groupsAtOnce).map(groupItem);
    list.append(...items);
    $("#more").hidden = list.childElementCount === found.length;
    return items[0];
  };
  const search = () => {
    const words = $("#search").value.toLowerCase().split(/\s+/).filter(Boolean);
    found = sorted.filter((group) => matches(group, words) && (!$("#only-winner").checked || inWinner(group)));
    $("#found").textContent = found.length < all.length ? `${found.length} of ${count(all.length, "group")}` : count(all.length, "group");
    list.replaceChildren();
    const first = showMore();
    if (found.length === 1) first.open = true;
  };
  if (truncated || all.length < total) {
    const part = truncated ? `The memo is too large to show whole. This page has the ${count(goals.size, "requirement")} nearest to the winner, in` : "This page has";
    $("#found").before(el("p", { class: "note" }, `${part} ${all.length.toLocaleString("en-US")} of ${count(total, "group")}. The options --group and --tables of explore memo pick other parts.`));
  }
  $("#search").oninput = $("#only-winner").onchange = search;
  $("#search").onkeydown = (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    list.querySelector("summary")?.focus();
  };
  $("#more").onclick = () => showMore().firstChild.focus();
  arrows(list, "summary, [open] .entry");
  search();
}
