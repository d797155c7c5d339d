// The inspector: an operator's alternatives, and why each lost.

const inspector = $("#inspector");
// trail holds the views to go back through, and start the button that began it.
let trail = [];
let start = null;

// inspect starts a new trail at a button of a plan or of the memo.
function inspect(button, view) {
  start?.removeAttribute("aria-current");
  start = button;
  start.setAttribute("aria-current", "true");
  trail = [view];
  showTrail();
}

// opens returns the click handler of such a button. A key press moves the focus too.
const opens = (view) => (event) => {
  inspect(event.currentTarget, view);
  if (event.detail === 0) inspector.focus();
};

function follow(view) {
  trail.push(view);
  showTrail();
  inspector.focus();
}

function goBack() {
  if (trail.length < 2) return start?.focus();
  trail.pop();
  showTrail();
  inspector.focus();
}

function showTrail() {
  inspector.replaceChildren();
  fill(inspector, {}, [trail.length > 1 && el("button", { class: "back", onclick: goBack }, "Back"), trail.at(-1)(), keyHelp()]);
  inspector.scrollTop = 0;
}

function keyHelp() {
  const key = (name) => el("kbd", {}, name);
  return [
    el("h3", {}, "Keys"),
    aside("Arrows move among operators, ", key("Enter"), " shows one's alternatives, ", key("Esc"), " goes back, and ", key("/"), " searches the memo."),
  ];
}

const link = (view, ...children) => el("button", { class: "link", onclick: () => follow(view) }, children);
const groupLink = (id) => (groups.has(id) ? link(() => groupView(groups.get(id)), `G${id}`) : `G${id}`);
const heading = (name, args) => [el("h2", {}, name), args && el("code", {}, args)];
const madeBy = (x) => (x.enforcer ? `enforcer ${x.enforcer}` : x.rule ? `rule ${x.rule}` : "from the query");
const leftOut = (id) => aside(`The rest is not on this page. explore memo --group ${id} prints it.`);

// stepView shows an operator of either plan.
function stepView(side, step) {
  const found = goals.get(step.goal);
  return [
    heading(step.name, step.arguments),
    step.differs && el("p", { class: side }, el("b", { class: "mark" }, `◆ Only ${side === "winner" ? "the winner" : "greedy's plan"} has this.`)),
    facts(
      ["Rows", number(step.rows)],
      ["Own cost", `${number(step.cost)}, ${Math.round((100 * step.cost) / (data[side].cost || 1))}% of the plan`],
      ...(found ? goalFacts(found) : []),
    ),
    side === "winner" && exchangeView(data.exchanges?.find((exchange) => exchange.fragment === step.from)),
    found ? choicesView(found.goal) : sameRowsView(step.group),
  ];
}

// exchangeView says who needs an exchange of the winner, and what the best plans without it cost.
function exchangeView(exchange) {
  const outcome = ({ illegal, cost = 0 }) => (illegal ? `no plan: ${illegal}` : `${number(cost)} for the whole plan (${margin(cost, data.memo.cost)})`);
  return exchange && [
    el("h3", {}, "Why this exchange is here"),
    facts(
      ["Needed by", exchange.needed_by ?? "nothing; it only saves cost"],
      ["Which needs", exchange.needed && `${exchange.input} ${exchange.needed}`],
      ["Rows were", exchange.had],
      ["Without it", outcome(exchange.without)],
      ["Left in place", outcome(exchange.in_place)],
    ),
  ];
}

// sameRowsView shows what the memo has for the rows of an operator that has no goal here.
function sameRowsView(id) {
  if (!id) return aside("No group of the memo has just these rows, so the operator has no alternatives to show.");
  if (!groups.has(id)) return [el("p", {}, `These rows are G${id} in the memo.`), leftOut(id)];
  return [el("h3", {}, "The memo's plans for the same rows, ", groupLink(id)), requirementsView(groups.get(id))];
}

const goalFacts = ({ group, goal }) => [["Group", [groupLink(group.id), " ", group.subject]], ["Required", goal.required]];

function goalView(found) {
  const winner = found.goal.choices[0];
  return [heading(winner?.operator ?? "No plan", winner?.arguments), facts(["Rows", number(found.group.rows)], ...goalFacts(found)), choicesView(found.goal)];
}

function choicesView(goal) {
  const all = goal.choices.length + (goal.omitted ?? 0);
  return [
    el("h3", {}, all === 0 ? "Nothing meets this requirement" : all === 1 ? "The only way to meet this requirement" : `${count(all, "way")} to meet this requirement`),
    el("ol", {}, goal.choices.map((choice) => choiceView(goal, choice))),
    goal.omitted && aside(`And ${count(goal.omitted, "dearer way")}, not on this page.`),
    goal.impossible && aside(`${count(goal.impossible, "other")} would ask of an input what no plan delivers.`),
  ];
}

function choiceView(goal, choice) {
  const best = goal.choices[0];
  const won = choice === best;
  // The bar ends at the dearest choice, or at four times the best.
  const share = (cost) => `${Math.min(100, 100 * ratio(cost, Math.min(goal.choices.at(-1).total, 4 * best.total)))}%`;
  return el("li", { class: won ? "choice won" : "choice" },
    el("div", { class: "top" },
      el("span", {}, el("b", {}, choice.operator), " ", span("quiet", madeBy(choice))),
      el("span", {}, number(choice.total)),
      el("b", {}, won ? "won" : margin(choice.total, best.total))),
    choice.arguments && el("code", { title: choice.arguments }, choice.arguments),
    el("div", { class: "bar", style: `--even: ${share(best.total)}; --share: ${share(choice.total)}` }),
    choice.lost && el("p", { class: "verdict" }, choice.lost.replace(/^\+[^:]*: /, "Lost: ")), // the margin is shown above
    el("ul", {}, choice.inputs?.map(inputView)));
}

function inputView(input) {
  const found = goals.get(input.goal);
  const text = `G${input.group} ${groups.get(input.group)?.subject ?? ""}`;
  const label = found ? link(() => goalView(found), text) : span("", text);
  return el("li", {}, el("span", { class: "input", title: text }, label, span("quiet", input.required)), span("quiet", number(input.cost)));
}

// requirementsView lists a group's goals, each with its winner.
function requirementsView(group) {
  return el("ul", {}, group.goals.map((goal) => {
    const winner = goal.choices[0];
    return el("li", { class: goal.in_winner ? "choice won" : "choice" },
      el("div", { class: "top" }, link(() => goalView({ group, goal }), goal.required), winner && el("span", {}, number(winner.total))),
      el("code", {}, winner ? `${winner.operator} ${winner.arguments ?? ""}` : "no plan"));
  }));
}

function groupFacts(group) {
  return facts(
    ["Rows", `${number(group.rows)}, of ${number(group.width)} bytes each`],
    ["Tables", group.tables?.join(", ")],
    ["Columns", group.columns?.join(", ")],
    ["Keys", group.keys?.map((key) => `(${key.join(", ")})`).join(", ")],
    ["Equal", group.equal?.map((same) => same.join(" = ")).join(", ")],
    ["Constant", group.constant?.join(", ")],
    ["Not null", group.not_null?.length > 1 && group.not_null.length === group.columns.length ? "all" : group.not_null?.join(", ")],
  );
}

const groupView = (group) => [heading(`G${group.id}`, group.subject), groupFacts(group), el("h3", {}, "Requirements, and the winner of each"), requirementsView(group)];

// exprView shows how an expression fared under each requirement. A logical one
// stands for the physical ones over the same inputs.
function exprView(group, expr) {
  const inputs = (x) => String([...(x.inputs ?? [])].sort());
  const ids = expr.physical ? [expr.id] : group.exprs.filter((x) => inputs(x) === inputs(expr)).map((x) => x.id);
  const results = group.goals.map((goal) => ({ goal, choice: goal.choices.find((choice) => ids.includes(choice.expr)) })).filter(({ choice }) => choice);
  return [
    heading(expr.operator, expr.arguments),
    facts(["Group", [groupLink(group.id), " ", group.subject]], ["Inputs", expr.inputs?.map((id) => [groupLink(id), " "])], ["Origin", madeBy(expr)]),
    !expr.physical && aside("A logical operator has no cost. These are the physical ones over its inputs."),
    results.map(({ goal, choice }) => [
      el("h3", {}, "Required: ", link(() => goalView({ group, goal }), goal.required)),
      el("ol", {}, [...new Set([goal.choices[0], choice])].map((c) => choiceView(goal, c))),
    ]),
    results.length === 0 && [aside("It is not among the cheapest ways to meet any requirement on this page."), requirementsView(group)],
  ];
}
