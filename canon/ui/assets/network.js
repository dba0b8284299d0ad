// Draws a network whose nodes have places from -1 to 1. Users' text reaches the page only as text content.
const WIDTH = 760, HEIGHT = 570, MARGIN_X = 80, MARGIN_Y = 34, LETTER_WIDTH = 6, LABEL_HEIGHT = 18;

function add(parent, tag, attributes, text) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  return element;
}

function stretch(values, size, margin) {
  const least = Math.min(...values), range = Math.max(...values) - least;
  return (value) => (range > 0.01 ? margin + ((value - least) / range) * (size - 2 * margin) : size / 2);
}

// Pushes apart the nodes whose dots and labels would overlap. Each pair moves in the direction that needs less.
function separate(nodes) {
  for (let round = 0; round < 60; round++) {
    for (const [at, a] of nodes.entries()) {
      for (const b of nodes.slice(at + 1)) {
        const across = (a.width + b.width) / 2 - Math.abs(a.x - b.x);
        const down = a.radius + b.radius + LABEL_HEIGHT - Math.abs(a.y - b.y);
        if (across <= 0 || down <= 0) continue;
        const axis = across < down ? "x" : "y";
        const step = (Math.min(across, down) / 2) * (a[axis] < b[axis] ? -1 : 1);
        a[axis] += step;
        b[axis] -= step;
      }
      a.x = Math.min(Math.max(a.x, a.width / 2), WIDTH - a.width / 2);
      a.y = Math.min(Math.max(a.y, a.radius), HEIGHT - a.radius - LABEL_HEIGHT);
    }
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const holder = parentElement.querySelector("div");
  holder.replaceChildren();
  const svg = add(holder, "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, width: "100%", role: "group" });
  add(svg, "style", {}, `
    svg { max-height: clamp(480px, 100vh - 300px, 720px); }
    g { cursor: pointer; outline: none; }
    .line { stroke: gray; opacity: 0.35; }
    g:hover .line, g:focus .line, .chosen .line { stroke: var(--st-primary-color); opacity: 1; }
    text { font-size: 12px; text-anchor: middle; fill: var(--st-text-color); pointer-events: none;
           stroke: var(--st-background-color); stroke-width: 3px; paint-order: stroke; }
    g:hover text, g:focus text { font-weight: 700; }`);
  const x = stretch(data.nodes.map((node) => node[4]), WIDTH, MARGIN_X);
  const y = stretch(data.nodes.map((node) => node[5]), HEIGHT, MARGIN_Y);
  const most = Math.max(...data.nodes.map((node) => node[3]));
  const nodes = new Map(data.nodes.map(([id, name, colour, mentions, a, b, letters]) => {
    const radius = 5 + 9 * Math.sqrt(mentions / most), width = Math.max(letters * LETTER_WIDTH, 2 * radius) + 4;
    return [id, { name, colour, radius, width, x: x(a), y: y(b) }];
  }));
  separate([...nodes.values()]);

  function button(label, entities) {
    const group = add(svg, "g", { role: "button", tabindex: 0, "aria-label": label });
    add(group, "title", {}, label);
    group.onclick = () => setTriggerValue("clicked", entities);
    group.onkeydown = (event) => event.key === "Enter" && group.onclick();
    return group;
  }

  const strongest = data.edges[0][2];
  for (const [one, other, documents] of data.edges.toReversed()) {
    const a = nodes.get(one), b = nodes.get(other), ends = { x1: a.x, y1: a.y, x2: b.x, y2: b.y };
    const group = button(`${a.name} and ${b.name}: ${documents}`, [one, other]);
    group.classList.toggle("chosen", data.chosen.includes(one) && data.chosen.includes(other));
    add(group, "line", { ...ends, class: "line", "stroke-width": 1 + 5 * Math.sqrt((documents - 1) / strongest) });
    add(group, "line", { ...ends, stroke: "transparent", "stroke-width": 10 });
  }
  for (const [id, node] of nodes) {
    const group = button(node.name, [id]), { radius } = node;
    add(group, "circle", { cx: node.x, cy: node.y, r: radius, fill: node.colour });
    add(group, "text", { x: node.x, y: node.y + radius + 13 }, node.name);
  }
}
