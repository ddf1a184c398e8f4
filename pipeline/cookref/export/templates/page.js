function inRanges(ascending) {
  const runs = Map.groupBy(ascending, (number, index) => number - index);
  return [...runs.values()].map((run) => (run.length > 2 ? `${run[0]} to ${run.at(-1)}` : run.join(", "))).join(", ");
}

// One recipe: what is picked, and all that lights up with it. See page_parts.py for the keys.
class Sheet {
  constructor(article) {
    const { parts, edges, footage } = JSON.parse(article.querySelector("script").textContent);
    Object.assign(this, { article, parts, aside: article.querySelector("aside") });
    this.steps = all(article, ".step");
    this.uses = Map.groupBy(
      Object.entries(parts).flatMap(([key, part]) => part.from.map((source) => ({ source, key }))),
      ({ source }) => source,
    );
    this.graph = new Graph(article.querySelector(".graph"), edges);
    this.player = footage && new Player(article.querySelector(".player"), footage, parts, (time) => this.markStep(time));
    this.listen();
    this.followReader();
    this.select(undefined);
  }

  listen() {
    const { article, aside } = this;
    const keyOf = ({ target }) => target.closest("[data-key]")?.dataset.key;
    article.addEventListener("click", (event) => {
      const step = event.target.closest(".step.playable");
      if (keyOf(event)) this.pick(keyOf(event), event.target);
      else if (step && (event.target.closest("button") || getSelection().isCollapsed)) this.play(`s:${step.dataset.step}`);
    });
    article.addEventListener("keydown", (event) => {
      if (event.target.role !== "button" || !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      event.target.click();
    });
    // Pointing at a part previews it, but only while nothing is picked.
    const preview = (key) => this.picked || this.light(key);
    for (const type of ["focusin", "pointerover"]) article.addEventListener(type, (event) => preview(keyOf(event)));
    for (const type of ["focusout", "pointerleave"]) article.addEventListener(type, () => preview(undefined));
    addEventListener("keydown", ({ key }) => key === "Escape" && !document.querySelector("dialog[open]") && this.select(undefined));
    article.querySelector(".clear").onclick = () => this.select(undefined);
    article.querySelector(".skip").onclick = () => aside.focus();
    for (const button of all(aside, ".panes button")) {
      button.onclick = () => this.open(aside.dataset.pane === button.value ? "" : button.value);
    }
  }

  // The graph keeps pace with the steps as they are scrolled.
  followReader() {
    const middle = new IntersectionObserver((entries) => {
      const step = entries.findLast((entry) => entry.isIntersecting)?.target;
      if (step && scrollY && !this.aside.matches(":hover")) this.graph.reveal(this.actionsIn(step));
    }, { rootMargin: "-35% 0px -60%" });
    for (const step of this.steps) middle.observe(step);
  }

  actionsIn(step) {
    return [...this.graph.nodes.keys()].filter((key) => this.steps[this.parts[key].step] === step);
  }

  pick(key, target) {
    if (key === this.picked) return this.select(undefined);
    const lit = this.select(key);
    if (key.startsWith("f:")) this.open("graph");
    else if (target.closest(".step")) this.play(key);
    else if (target.closest(".node")) {
      this.play(key, false);
      return this.reveal(this.steps[this.parts[key].step]);
    }
    const way = [...this.graph.nodes.keys()].filter((own) => lit.has(own));
    this.graph.reveal(key.startsWith("f:") ? way : this.withActions([key, ...lit]));
    if (!this.aside.contains(target)) this.reveal(target);
  }

  select(key) {
    this.picked = key;
    this.article.querySelector(".clear").hidden = !key;
    for (const own of all(this.article, "[data-key]:is(button, [role=button])")) own.ariaPressed = own.dataset.key === key;
    return this.light(key);
  }

  usersOf(key) {
    return (this.uses.get(key) ?? []).map((use) => use.key);
  }

  // In the graph, an action stands for its mentions.
  withActions(keys) {
    return keys.flatMap((key) => (key.startsWith("m:") ? this.usersOf(key) : key));
  }

  // A food's whole way. Of anything else, what it refers to.
  related(key) {
    if (!key?.startsWith("f:")) return new Set(this.parts[key]?.refers);
    const way = new Set([key]);
    for (const own of way) for (const user of this.usersOf(own)) way.add(user);
    return way;
  }

  light(key) {
    const lit = this.related(key);
    if (key === this.lit) return lit;
    this.lit = key;
    const isFood = key?.startsWith("f:");
    const sources = isFood ? lit : new Set(this.withActions([...lit]));
    const takers = isFood ? lit : new Set(this.withActions(key ? [key] : []));
    for (const own of all(this.article, "[data-key]")) {
      const ownKey = own.dataset.key;
      own.classList.toggle("chosen", ownKey === key);
      own.classList.toggle("lit", ownKey !== key && (own.matches(".node") ? sources : lit).has(ownKey));
    }
    for (const step of this.steps) {
      step.classList.toggle("lit", lit.has(`s:${step.dataset.step}`));
      step.classList.toggle("result", !isFood);
    }
    this.graph.light(({ from, to }) => sources.has(from) && takers.has(to));
    this.article.querySelector(".answer [role=status]").replaceChildren(...(key ? this.explained(key, lit) : []));
    return lit;
  }

  explained(key, lit) {
    const { name, says, holds, kind } = this.parts[key];
    const title = element("b", "", kind === "zero" ? "The unspoken object" : name);
    if (key.startsWith("f:")) {
      const steps = this.steps.map((_, number) => number + 1).filter((number) => lit.has(`s:${number - 1}`));
      return [title, steps.length ? `: step${steps.length > 1 ? "s" : ""} ${inRanges(steps)}.` : ": found in no step."];
    }
    const links = says.flatMap(([label, remark], index) => [index ? "; " : "", label, remark && element("small", "", ` ${remark}`)]);
    const [joint, nothing] = kind ? [" → ", " refers to nothing earlier."] : [" takes up ", " takes up no earlier result."];
    return [title, says.length ? joint : nothing, ...links, holds && element("span", "holds", element("br", ""), `Holds ${holds}`)];
  }

  // A mention plays from when it comes into view, and anything else from the start of its step.
  play(key, opensPane = true) {
    const { step, track, still } = this.parts[key];
    const [start, end] = track?.length ? [track[0].time, track.at(-1).time] : (this.parts[`s:${step}`].segment ?? []);
    if (!this.player || start === undefined) return;
    if (opensPane) this.open("player");
    this.player.show(start, end, still ?? start);
  }

  markStep(time) {
    const current = this.steps.findLast((_, number) => {
      const { segment } = this.parts[`s:${number}`];
      return segment && segment[0] <= time && time < segment[1];
    });
    if (current === this.current) return;
    const wasInView = this.current && this.isInView(this.current);
    this.current = current;
    this.article.querySelector(".now").textContent = current?.querySelector(".alone").textContent ?? "";
    for (const own of all(this.article, ".step, .talk")) own.ariaCurrent = current && own.contains(current) ? "step" : null;
    const keys = this.actionsIn(current);
    for (const [key, node] of this.graph.nodes) node.classList.toggle("current", keys.includes(key));
    if (!this.picked) this.graph.reveal(keys);
    if (current && wasInView) this.reveal(current); // A reader who has scrolled away is left there.
  }

  isInView(step) {
    const { top, bottom } = (step.closest(".talk:not([open])") ?? step).getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  }

  reveal(own) {
    (own.closest(".talk:not([open])") ?? own).scrollIntoView({ block: "nearest", behavior: scrolling });
  }

  open(pane) {
    this.aside.dataset.pane = pane;
    for (const button of all(this.aside, ".panes button")) button.ariaPressed = button.value === pane;
  }
}

// A page may hold hundreds of recipes, so each wakes only when it comes near.
const [first, ...others] = all(document, "article");
const nearing = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    nearing.unobserve(target);
    new Sheet(target);
  }
}, { rootMargin: "100%" });
if (first) new Sheet(first);
for (const article of others) nearing.observe(article);

document.querySelector(".legend").open = Math.min(innerWidth, innerHeight) > 600;
document.getElementById("stand-alone").onclick = ({ target }) => {
  target.ariaPressed = document.body.classList.toggle("standing-alone");
};
document.getElementById("contents")?.addEventListener("change", ({ target }) => {
  [first, ...others][target.selectedIndex].scrollIntoView();
});
