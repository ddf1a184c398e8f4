// The graph of actions. The browser measures the nodes, so labels are whole in any font.
// These are tried in turn until one fits: how many nodes may stand abreast, and how wide each is.
const ARRANGEMENTS = [[3, 13], [3, 9.5], [1, 12]];
const LANE = 9;

class Graph {
  constructor(pane, edges) {
    this.pane = pane;
    this.drawing = pane.querySelector(".drawing");
    this.nodes = new Map(all(pane, ".node").map((node) => [node.dataset.key, node]));
    this.edges = edges.map((edge) => ({
      ...edge,
      path: shape("path", { class: edge.unsure ? "edge unsure" : "edge" }),
    }));
    for (const { path } of this.edges) pane.querySelector("svg").append(path);
    new ResizeObserver(() => requestAnimationFrame(() => this.layOut())).observe(pane);
  }

  layOut() {
    if (!this.pane.offsetWidth || this.pane.offsetWidth === this.width) return;
    this.width = this.pane.offsetWidth;
    let graph;
    const fits = () => graph.graph().width <= this.pane.clientWidth;
    for (const [abreast, nodeWidth] of ARRANGEMENTS) {
      this.drawing.style.setProperty("--node-width", `${nodeWidth}rem`);
      graph = this.arranged(abreast);
      if (fits()) break;
    }
    if (!fits()) squeeze(graph, this.pane.clientWidth);
    const { width, height } = graph.graph();
    Object.assign(this.drawing.style, { width: `${width}px`, height: `${height}px` });
    for (const [key, node] of this.nodes) {
      const { x, y, width, height } = graph.node(key);
      Object.assign(node.style, { left: `${x - width / 2}px`, top: `${y - height / 2}px` });
    }
    for (const { from, to, path } of this.edges) {
      path.setAttribute("d", curve(graph.node(from), graph.edge(from, to).points, graph.node(to)));
    }
    this.drawing.classList.add("laid-out");
  }

  arranged(abreast) {
    const rows = this.rows(abreast);
    // dagre keeps every other rank for the bends of edges, and adds a root of its own.
    const ranker = (ranked) => {
      for (const key of ranked.nodes()) ranked.node(key).rank = 2 * (rows.get(key) ?? 0);
    };
    const graph = new dagre.graphlib.Graph();
    graph.setGraph({ ranker, ranksep: 26, nodesep: 12, edgesep: LANE, marginx: 10, marginy: 12 });
    for (const [key, node] of this.nodes) {
      graph.setNode(key, { width: node.offsetWidth, height: node.offsetHeight });
    }
    for (const { from, to } of this.edges) graph.setEdge(from, to, {});
    dagre.layout(graph);
    return graph;
  }

  // The rows keep the order of the text, so the graph reads like the recipe.
  rows(abreast) {
    const inputs = Map.groupBy(this.edges, (edge) => edge.to);
    const rows = new Map();
    let row = 0;
    let count = 0;
    for (const key of this.nodes.keys()) {
      const follows = inputs.get(key)?.some(({ from }) => rows.get(from) === row);
      if (follows || count === abreast) [row, count] = [row + 1, 0];
      rows.set(key, row);
      count++;
    }
    return rows;
  }

  light(isLit) {
    for (const edge of this.edges) edge.path.classList.toggle("lit", isLit(edge));
  }

  // Brings the first of these nodes into view, and as many of the others as fit.
  reveal(keys) {
    this.layOut();
    const [first, ...others] = keys.map((key) => this.nodes.get(key)).filter(Boolean);
    if (!first) return;
    const { scrollTop, clientHeight, clientWidth } = this.pane;
    const showing = (top, node) => clamp(top, node.offsetTop + node.offsetHeight + 24 - clientHeight, node.offsetTop - 24);
    this.pane.scrollTo({
      top: [...others.reverse(), first].reduce(showing, scrollTop),
      left: first.offsetLeft + (first.offsetWidth - clientWidth) / 2,
      behavior: scrolling,
    });
  }
}

// Makes one column of a graph with a node a row. Each long edge passes it in a straight lane:
// the innermost that is free, to the right or the left.
function squeeze(graph, room) {
  const nodes = graph.nodes().map((key) => graph.node(key));
  const routes = graph.edges().map((ends) => graph.edge(ends).points.slice(1, -1));
  const lanes = [];
  for (const bends of routes.filter(({ length }) => length > 1).sort((a, b) => a.length - b.length)) {
    const isApart = (other) => other[0].y > bends.at(-1).y || other.at(-1).y < bends[0].y;
    const free = lanes.find((lane) => lane.every(isApart));
    if (free) free.push(bends);
    else lanes.push([bends]);
  }
  const column = Math.max(...nodes.map((node) => node.width));
  const gapsASide = Math.ceil(lanes.length / 2) + 1;
  const gap = clamp((room - column) / 2 / gapsASide, 4, 2 * LANE);
  const middle = column / 2 + gap * gapsASide;
  for (const own of [...nodes, ...routes.flat()]) own.x = middle;
  for (const [index, lane] of lanes.entries()) {
    const offset = column / 2 + gap * (Math.floor(index / 2) + 1);
    for (const bend of lane.flat()) bend.x += index % 2 ? -offset : offset;
  }
  graph.graph().width = Math.floor(2 * middle);
}

// From the foot of one node to the head of another, turning only in the gaps between rows.
function curve(source, points, target) {
  const bends = points.slice(1, -1);
  const onSide = (node, x) => clamp(x, node.x - node.width / 2 + 10, node.x + node.width / 2 - 10);
  const foot = { x: onSide(source, bends[0].x), y: source.y + source.height / 2 };
  const head = { x: onSide(target, bends.at(-1).x), y: target.y - target.height / 2 };
  const gaps = bends.filter((_, index) => index % 2 === 0);
  const lanes = [foot, ...bends.filter((_, index) => index % 2), head];
  const turns = gaps.map(({ y }, index) => {
    const [from, to] = [lanes[index].x, lanes[index + 1].x];
    return `V${y - 13}C${from} ${y + 1} ${to} ${y - 8} ${to} ${y + 6}`;
  });
  return `M${foot.x} ${foot.y}${turns.join("")}V${head.y}`;
}
