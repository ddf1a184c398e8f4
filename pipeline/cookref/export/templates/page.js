function highlight(event) {
  const mention = event.target.closest(".mention");
  if (!mention) return;
  for (const lit of document.querySelectorAll(".chosen, .antecedent")) {
    lit.classList.remove("chosen", "antecedent");
  }
  const antecedents = JSON.parse(mention.dataset.to);
  for (const part of mention.closest("article").querySelectorAll("[data-id]")) {
    part.classList.toggle("chosen", part.dataset.id === mention.dataset.id);
    part.classList.toggle("antecedent", antecedents.includes(part.dataset.id));
  }
}
for (const type of ["focusin", "click", "mouseover"]) document.addEventListener(type, highlight);

document.getElementById("filter")?.addEventListener("change", ({ target: { value: kind } }) => {
  for (const note of document.querySelectorAll(".note")) {
    note.hidden = kind !== "" && note.dataset.kind !== kind;
  }
  for (const recipe of document.querySelectorAll("article")) {
    recipe.hidden = kind !== "" && !recipe.querySelector(".note:not([hidden])");
  }
});
