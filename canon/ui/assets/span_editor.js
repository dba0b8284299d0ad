// Spans are [start, end, label] in code points. Users' text only ever enters the page as text nodes.
const WORD = /[\p{L}\p{N}\p{M}]/u;
const HELP =
  "Select text and press a label's key. Click a span to relabel it, drag its ends, or remove it. " +
  "← → choose a span, Shift moves its end, and Shift+Alt its start.";

const CONTROLS = "button, a, summary";

// Enter belongs to a button or link only if the user reached it with Tab. One that was clicked gives up the focus, so
// that Enter cannot press it again while the next sentence is on its way. The page keeps this across editors.
const focus = (document.spanEditorFocus ??= watchFocus());

function watchFocus() {
  const state = { tabbedTo: null };
  document.addEventListener("keyup", (event) => event.key === "Tab" && (state.tabbedTo = document.activeElement), true);
  document.addEventListener("pointerdown", () => (state.tabbedTo = null), true);
  document.addEventListener("click", (event) => {
    const clicked = event.detail > 0 && document.querySelector(".spans-accept") && event.target.closest?.(CONTROLS);
    if (clicked && !clicked.closest("[role=dialog], [aria-haspopup]")) clicked.blur();
  }, true);
  return state;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

class Editor {
  constructor(parent) {
    this.bar = element("div", "spans-bar");
    this.body = element("div", "spans-text");
    this.help = element("div", "spans-help");
    this.root = parent.appendChild(element("div", "spans", this.bar, this.help, this.body));
    this.body.onmousedown = (event) => this.press(event);
    this.body.onclick = (event) => this.click(event);
    this.bar.onmousedown = (event) => event.preventDefault(); // Keeps the selection.
  }

  // Edits show at once. The server's spans are out of date until it has answered the last edit, and during a drag.
  update(data, send) {
    const same = this.data?.text === data.text;
    const behind = this.awaited && this.awaited !== data.answered;
    const drawn = (spans, { focus, labels }) => JSON.stringify([spans, focus, labels]);
    const unchanged = same && drawn(this.spans, this.data) === drawn(data.spans, data);
    Object.assign(this, { data, send, characters: same ? this.characters : Array.from(data.text) });
    if (same && (behind || this.dragging)) return;
    this.awaited = null;
    this.sent = JSON.stringify(data.spans);
    if (unchanged) return;
    this.spans = data.spans.map((span) => [...span]);
    this.chosen = null;
    this.draw();
  }

  draw() {
    this.root.classList.toggle("spans-large", Boolean(this.data.large));
    this.root.classList.toggle("spans-clickable", Boolean(this.data.clickable));
    this.help.textContent = this.data.editable ? HELP : "";
    this.drawBar();
    this.drawText();
  }

  drawBar() {
    const { labels, editable, accepts, legend } = this.data;
    const button = (name, key, action) =>
      Object.assign(element("button", "", name, ...(key ? [element("kbd", "", key)] : [])), { onclick: action });
    const items = labels.map(([label, name, colour], i) => {
      const title = name ? `${label} · ${name}` : label;
      const item = editable ? button(title, i < 9 && `${i + 1}`, () => this.label(label)) : element("span", "", title);
      item.style.setProperty("--colour", colour);
      return item;
    });
    if (editable) items.push(Object.assign(button("Remove", "Del", () => this.remove()), { disabled: !this.chosen }));
    if (accepts) items.push(Object.assign(button("Accept", "Enter", () => this.commit(true)), { className: "spans-accept" }));
    this.bar.replaceChildren(...(editable || legend ? items : []));
  }

  // Where spans overlap, the shortest shows.
  drawText() {
    const size = this.characters.length;
    const colours = new Map(this.data.labels.map(([label, , colour]) => [label, colour]));
    const owners = new Array(size).fill(null);
    for (const span of [...this.spans].sort((a, b) => b[1] - b[0] - (a[1] - a[0]))) owners.fill(span, span[0], span[1]);
    const [from, to] = this.data.focus ?? [0, 0];
    const pieces = document.createDocumentFragment();
    for (let start = 0, end = 1; start < size; start = end++) {
      const span = owners[start];
      while (end < size && owners[end] === span && end !== from && end !== to) end++;
      const piece = element(span ? "mark" : "span", "", this.characters.slice(start, end).join(""));
      Object.assign(piece, { span, start });
      piece.classList.toggle("spans-focus", (span && span === this.chosen) || (from <= start && start < to));
      if (span) {
        piece.style.setProperty("--colour", colours.get(span[2]));
        piece.classList.toggle("spans-short", end - start <= 8);
        if (end === span[1]) piece.dataset.label = span[2];
        for (const edge of span === this.chosen ? [0, 1] : []) {
          if ([start, end][edge] === span[edge]) piece.appendChild(element("i", "spans-handle")).dataset.edge = edge;
        }
      }
      pieces.append(piece);
    }
    this.body.replaceChildren(pieces);
  }

  offset(node, position) {
    const range = new Range();
    range.selectNodeContents(this.body);
    const side = range.comparePoint(node, position);
    if (side) return side < 0 ? 0 : this.characters.length;
    range.setEnd(node, position);
    return Array.from(range.toString()).length;
  }

  offsetAt({ clientX, clientY }) {
    const caret = document.caretPositionFromPoint?.(clientX, clientY);
    const range = caret ? null : document.caretRangeFromPoint?.(clientX, clientY);
    const node = caret?.offsetNode ?? range?.startContainer;
    return node && this.body.contains(node) ? this.offset(node, caret?.offset ?? range.startOffset) : null;
  }

  // The caret falls between characters, so the clicked one is found by its box.
  characterAt(event) {
    const piece = event.target;
    if (piece.start === undefined) return null;
    const caret = (this.offsetAt(event) ?? piece.start) - piece.start;
    const characters = Array.from(piece.textContent);
    if (caret <= 0 || caret >= characters.length) return piece.start + (caret <= 0 ? 0 : characters.length - 1);
    const range = new Range();
    range.setStart(piece.firstChild, characters.slice(0, caret).join("").length);
    range.setEnd(piece.firstChild, characters.slice(0, caret + 1).join("").length);
    const box = range.getBoundingClientRect();
    return piece.start + caret - (event.clientX >= box.left && event.clientY >= box.top - 8 ? 0 : 1);
  }

  selection() {
    const selection = getSelection();
    const range = selection.rangeCount && selection.getRangeAt(0);
    if (!range || range.collapsed || !range.intersectsNode(this.body)) return null;
    return this.tidy(this.offset(range.startContainer, range.startOffset), this.offset(range.endContainer, range.endOffset));
  }

  tidy(start, end) {
    const text = this.characters;
    const insideWord = (at) => this.data.snap && WORD.test(text[at - 1] ?? "") && WORD.test(text[at] ?? "");
    while (start < end && !text[start].trim()) start++;
    while (start < end && !text[end - 1].trim()) end--;
    if (start >= end) return null;
    while (insideWord(start)) start--;
    while (insideWord(end)) end++;
    return [start, end];
  }

  click(event) {
    if (this.selection() || this.dragged) return;
    if (this.data.editable) this.choose(event.target.closest("mark")?.span ?? null);
    const offset = this.data.clickable ? this.characterAt(event) : null;
    if (offset !== null) this.send({ offset });
  }

  choose(span) {
    if (span === this.chosen) return;
    this.chosen = span;
    this.draw();
  }

  press(event) {
    const edge = event.target.dataset.edge;
    this.dragged = edge !== undefined;
    if (!this.dragged) return;
    event.preventDefault();
    this.dragging = true;
    const move = (moved) => {
      const offset = this.offsetAt(moved);
      if (offset !== null && this.resize(Number(edge), offset)) this.drawText();
    };
    const drop = () => {
      document.removeEventListener("mousemove", move);
      this.dragging = false;
      if (this.chosen) this.place(this.chosen);
    };
    document.addEventListener("mousemove", move);
    document.addEventListener("mouseup", drop, { once: true });
  }

  resize(edge, offset) {
    if (offset < 0 || offset > this.characters.length) return false;
    const bounds = edge ? this.tidy(this.chosen[0], offset) : this.tidy(offset, this.chosen[1]);
    if (!bounds || bounds[edge] === this.chosen[edge]) return false;
    this.chosen[edge] = bounds[edge];
    return true;
  }

  // Moves an edge to the next place where it can rest.
  nudge(edge, step) {
    for (let distance = 1; distance < 50; distance++) {
      if (this.resize(edge, this.chosen[edge] + step * distance)) return this.place(this.chosen);
    }
  }

  label(label) {
    const bounds = this.selection() ?? this.chosen;
    if (bounds) this.place([bounds[0], bounds[1], label]);
  }

  // A span takes the place of those that it overlaps.
  place(span) {
    const others = this.spans.filter(([start, end]) => end <= span[0] || start >= span[1]);
    this.spans = [...others, span].sort((a, b) => a[0] - b[0]);
    this.chosen = span;
    this.commit(false);
  }

  remove() {
    const [from, to] = this.selection() ?? [0, 0];
    const kept = this.spans.filter((span) => (to ? span[1] <= from || span[0] >= to : span !== this.chosen));
    if (kept.length === this.spans.length) return;
    this.spans = kept;
    this.chosen = null;
    this.commit(false);
  }

  commit(accept) {
    getSelection().removeAllRanges();
    this.draw();
    const spans = JSON.stringify(this.spans);
    if (!accept && spans === this.sent) return;
    this.sent = spans;
    this.awaited = `${Date.now()} ${Math.random()}`;
    this.send({ id: this.awaited, spans: JSON.parse(spans), accept });
  }

  key(event) {
    const typing = event.target.closest?.("input, textarea, select, [contenteditable]") || document.querySelector("[role=dialog]");
    if (!this.data.editable || !this.root.offsetParent || typing || event.ctrlKey || event.metaKey) return;
    const labels = this.data.labels.map(([label]) => label);
    const label = labels[Number(event.key) - 1] ?? labels.find((name) => name[0].toLowerCase() === event.key.toLowerCase());
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (label && (this.chosen || this.selection())) this.label(label);
    else if (event.key === "Delete" || event.key === "Backspace") this.remove();
    else if (event.key === "Escape") this.choose(null);
    else if (event.key === "Enter" && this.data.accepts && !(event.target === focus.tabbedTo && event.target.matches(CONTROLS))) {
      if (!event.repeat) this.commit(true);
    } else if (step && event.shiftKey && this.chosen && !this.selection()) this.nudge(event.altKey ? 0 : 1, step);
    else if (step && !event.shiftKey && !event.altKey && this.spans.length) {
      const place = this.chosen ? this.spans.indexOf(this.chosen) + step : Math.min(step, 0);
      this.choose(this.spans.at(place % this.spans.length));
    } else return;
    if (event.key === "Escape") return;
    event.preventDefault();
    event.stopPropagation();
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const editor = (parentElement.spanEditor ??= new Editor(parentElement));
  editor.update(data, (event) => setTriggerValue("event", event));
  editor.listener ??= (event) => editor.key(event);
  document.addEventListener("keydown", editor.listener, true);
  return () => document.removeEventListener("keydown", editor.listener, true);
}
