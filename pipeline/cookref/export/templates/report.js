// The filter lives in the address alone, so Back, Forward and a shared link all show the same.
const form = document.querySelector("form");
const list = document.getElementById("recipes");
const cells = all(document, ".matrix button");
const recipes = all(list, ".recipe").map((node) => ({
  node,
  mistakes: all(node.querySelector("template").content, ".mistake").map((own) => ({ ...own.dataset, language: node.dataset.language, node: own })),
}));
const every = recipes.flatMap((recipe) => recipe.mistakes);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const passing = (filter) => (mistake) => Object.entries(filter).every(([name, value]) => !value || mistake[name] === value);
const chosen = () => Object.fromEntries(new FormData(form));

function show() {
  const address = new URLSearchParams(location.hash.slice(1));
  for (const select of all(form, "select")) {
    select.value = address.get(select.name) ?? "";
    if (select.selectedIndex < 0) select.value = "";
  }
  showCounts(chosen());
  showRecipes(chosen());
}

function showCounts({ kind, distance, language }) {
  const counts = cells.map((cell) => every.filter(passing({ ...cell.dataset, language })).length);
  const isTotal = (index) => !cells[index].dataset.kind || !cells[index].dataset.distance;
  const most = Math.max(1, ...counts.filter((_, index) => !isTotal(index)));
  for (const [index, cell] of cells.entries()) {
    cell.textContent = counts[index];
    cell.hidden = !counts[index];
    cell.ariaPressed = cell.dataset.kind === kind && cell.dataset.distance === distance;
    cell.style.setProperty("--share", isTotal(index) ? 0 : Math.sqrt(counts[index] / most));
  }
}

function showRecipes(filter) {
  const passes = passing(filter);
  for (const mistake of every) mistake.node.hidden = !passes(mistake);
  const ranked = recipes
    .map(({ node, mistakes }) => ({ node, count: mistakes.filter(passes).length }))
    .sort((a, b) => b.count - a.count);
  for (const { node, count } of ranked) {
    node.hidden = !count && !passes(node.dataset);
    node.querySelector(".count").textContent = counted(count, "error");
  }
  list.append(...ranked.map(({ node }) => node));
  if (ranked[0]?.count) unfold(ranked[0].node).open = true;
  const faulty = ranked.filter(({ count }) => count).length;
  form.querySelector("output").value =
    `${every.filter(passes).length} of ${counted(every.length, "error")}, in ${faulty} of ${counted(recipes.length, "recipe")}`;
}

// A recipe's errors wait in a template until it is opened, so hundreds of pictures cost nothing.
function unfold(recipe) {
  recipe.append(recipe.querySelector("template").content);
  return recipe;
}

function choose(changes) {
  const filter = Object.entries({ ...chosen(), ...changes }).filter(([, value]) => value);
  history.pushState(null, "", `#${new URLSearchParams(filter)}`);
  show();
}

for (const { node } of recipes) node.ontoggle = () => node.open && unfold(node);
form.onchange = () => choose({});
for (const cell of cells) cell.onclick = () => choose(cell.dataset);
for (const type of ["popstate", "pageshow"]) addEventListener(type, show);
show();
