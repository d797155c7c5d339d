// The header, the keys that work anywhere, and the start.

function showFigures() {
  const { winner, greedy, memo, samples } = data;
  const digits = samples.count;
  const plans = digits.length > 9 ? [`${digits[0]}.${digits[1]} × 10`, el("sup", {}, String(digits.length - 1))] : Number(digits).toLocaleString("en-US");
  const figure = (name, value, attributes = {}) => el("div", attributes, el("dt", {}, name), el("dd", {}, value));
  fill($("#figures"), {}, [
    figure("Winner's cost", number(winner.cost), { class: "winner" }),
    greedy && figure("Greedy's cost", `${number(greedy.cost)} (${times(ratio(greedy.cost, winner.cost))})`, { class: "greedy" }),
    digits && figure("Plans", plans, { title: digits }),
    figure("Groups", memo.total_groups.toLocaleString("en-US")),
    figure("Expressions", memo.total_exprs.toLocaleString("en-US")),
    figure("Workers", String(data.workers)),
    figure("Search", memo.complete ? "complete" : "cut short"),
  ]);
  fill($("#notes"), {}, (data.notes ?? []).map((note) => el("p", { class: "note" }, note)));
}

// The page follows the system's theme until the button is pressed.
function showTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)"), chosen = document.documentElement.dataset;
  const other = () => ((chosen.theme ? chosen.theme === "dark" : system.matches) ? "light" : "dark");
  const label = () => ($("#theme").textContent = other() === "dark" ? "Dark" : "Light");
  system.onchange = label;
  $("#theme").onclick = () => {
    chosen.theme = other();
    label();
  };
  label();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== $("#search") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    $("#memo").scrollIntoView();
    $("#search").focus();
  } else if (event.key === "Escape" && inspector.contains(event.target)) {
    goBack();
  }
});

showFigures();
showTheme();
showSamples();
showPlans();
showMemo();
