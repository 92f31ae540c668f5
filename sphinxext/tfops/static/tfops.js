// Enhancements only: every page reads without them.
(() => {
  "use strict";
  const LONG_LIST = 20;

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  const textsOf = (element, selector) => [...element.querySelectorAll(selector)].map((part) => part.textContent);

  // The items that have every word. "op:Conv2D" asks for that op and no other.
  function search(items, words) {
    const has = (item, word) =>
      word.startsWith("op:") ? word === "op:" || item.op === word.slice(3) : item.text.includes(word);
    return items.filter((item) => words.every((word) => has(item, word)));
  }

  // What a filter looks through: each kind's selector, and an element's op and other texts.
  const GRAPH_KINDS = {
    layers: [".tf-layer", (row) => {
      const [label, kind] = row.querySelector(".tf-cells").children;
      return ["", label.textContent, kind.textContent, row.dataset.names];
    }],
    weights: [".tf-weight", (line) => {
      const row = line.closest(".tf-layer");
      const name = line.querySelector("code").textContent;
      const scopes = [row.querySelector("code").textContent, row.dataset.names?.split(" ")[0]];
      return ["", ...scopes.filter(Boolean).map((scope) => `${scope}/${name}`)];
    }],
    nodes: [".tf-node", (node) => {
      const [name, op, ...variables] = textsOf(node, ".tf-node-name, .tf-node-op, .tf-variable");
      return [op, op, `${name}:0`, ...variables, node.dataset.names];
    }],
  };
  const INDEX_KINDS = { ops: ["tbody tr", (row) => [row.cells[0].textContent, ...textsOf(row, "td")]] };
  const GROUPS = ".tf-group, .tf-layer > details";

  class Filter {
    constructor(list, kinds, label, placeholder) {
      this.list = list;
      this.kinds = kinds;
      this.input = make("input", { type: "search", placeholder, ariaLabel: label, autocomplete: "off" });
      this.status = make("span", { className: "tf-quiet", role: "status" });
      list.prepend(make("div", { className: "tf-tools" }, this.input, this.status));
      this.input.addEventListener("input", () => {
        this.apply();
        remember();
      });
    }

    get items() {
      return (this.read ??= Object.entries(this.kinds).flatMap(([noun, [selector, describe]]) =>
        [...this.list.querySelectorAll(selector)].map((element) => {
          const [op, ...texts] = describe(element);
          return { noun, element, op: op.toLowerCase(), text: texts.join(" ").toLowerCase() };
        }),
      ));
    }

    apply() {
      const words = this.input.value.toLowerCase().split(/\s+/).filter(Boolean);
      if (!words.length && !this.wasOpen) return;
      const groups = [...this.list.querySelectorAll(GROUPS)];
      this.wasOpen ??= new Set(groups.filter((group) => group.open));
      const matches = words.length ? search(this.items, words) : [];
      const found = this.list.tfopsRank?.(this.input.value, this.items, matches) ?? matches;
      const around = new Set();
      for (let { element } of found) {
        while ((element = element.parentElement) !== this.list && !around.has(element)) around.add(element);
      }
      const shown = new Set([...around, ...found.map((item) => item.element)]);
      // A row that alone matches stays closed, and opens on all that it holds.
      const isWhole = (row) => row && !around.has(row) && (shown.has(row) || isWhole(rowAround(row)));
      const rowAround = (element) => element.parentElement.closest(".tf-layer");
      const others = this.list.querySelectorAll(".tf-group, .tf-ends, .tf-total, .tf-layers, :is(.tf-list, .tf-file) > .tf-heading");
      for (const element of [...this.items.map((item) => item.element), ...others]) {
        element.hidden = words.length > 0 && !shown.has(element) && !isWhole(rowAround(element));
      }
      for (const group of groups) group.open = (words.length ? around : this.wasOpen).has(group);
      this.status.textContent = words.length ? this.tally(found) : "";
      if (!words.length) this.wasOpen = undefined;
    }

    tally(found) {
      const count = (items, noun) => items.filter((item) => item.noun === noun).length.toLocaleString("en");
      const nouns = new Set(found.map((item) => item.noun));
      const parts = [...nouns].map((noun) => `${count(found, noun)} of ${count(this.items, noun)} ${noun}`);
      return parts.join(", ") || "Nothing matches";
    }
  }

  const filters = [];

  function addFilter(list, kinds, label, placeholder = label) {
    const selector = Object.values(kinds).map(([one]) => one).join();
    if (list.querySelectorAll(selector).length > LONG_LIST) filters.push(new Filter(list, kinds, label, placeholder));
  }

  // Each entry of the browser's history keeps what was typed.
  function remember() {
    if (filters.length) history.replaceState({ ...history.state, tfops: filters.map(({ input }) => input.value) }, "");
  }

  function recall() {
    filters.forEach((filter, index) => {
      const text = history.state?.tfops?.[index] ?? filter.input.value;
      if (text === filter.input.value) return;
      filter.input.value = text;
      filter.apply();
    });
  }

  // The target joins a filter's results, which stay.
  function reveal() {
    const target = document.querySelector(":target") ?? document.getElementById(location.hash.slice(1));
    if (!target?.closest(".tf-graph, .tf-op-index") || target.matches(".tf-graph")) return;
    if (target.closest("[hidden]")) target.querySelectorAll("[hidden]").forEach((inner) => (inner.hidden = false));
    for (let element = target; element; element = element.parentElement) {
      element.hidden &&= !element.closest(".tf-list, .tf-op-index");
      if (element.matches("details")) element.open = true;
    }
    target.querySelector(":scope.tf-layer > details")?.setAttribute("open", "");
    return target;
  }

  const land = () => reveal()?.scrollIntoView({ behavior: "instant" });

  function addSelfLinks(list) {
    for (const item of list.querySelectorAll(".tf-node, .tf-layer")) {
      const title = `Link to ${item.querySelector("code").textContent}`;
      item.append(make("a", { className: "tf-self", href: `#${item.id}`, title, ariaLabel: title }));
    }
  }

  // A long list explains an op only at its first node.
  function addOpNotes(list) {
    const notes = new Map();
    for (const op of list.querySelectorAll(".tf-node-op")) {
      const note = op.closest("p").querySelector(".tf-note");
      if (note) notes.set(op.textContent, note.textContent);
      else op.title = notes.get(op.textContent) ?? "";
    }
  }

  // An argument's meaning is a tooltip on its first line. A click or a tap shows it on any line.
  function addArgumentNotes(list) {
    const notes = new Map();
    for (const label of list.querySelectorAll(":is(.tf-input, .tf-output) > code:first-child, :is(.tf-input, .tf-output) > :first-child > code")) {
      const line = label.closest(".tf-input, .tf-output");
      const op = line.closest(".tf-node")?.querySelector(".tf-node-op").textContent;
      const key = [op, line.matches(".tf-input"), label.textContent.split("[")[0]].join();
      if (label.title) notes.set(key, label.title);
      else if (notes.has(key)) label.title = notes.get(key);
    }
    list.addEventListener("click", ({ target }) => {
      const line = target.matches("code[title]") && target.closest(".tf-input, .tf-output");
      if (!line || !line.firstElementChild.contains(target)) return;
      const shown = line.querySelector(".tf-asked");
      if (shown) shown.remove();
      else line.lastElementChild.append(make("span", { className: "tf-note tf-asked" }, target.title));
    });
  }

  for (const list of document.querySelectorAll(".tf-list")) {
    if (list.querySelector(".tf-node")) addFilter(list, GRAPH_KINDS, "Filter nodes and layers", "Filter by name, or op:Conv2D");
    else addFilter(list, GRAPH_KINDS, "Filter layers");
    addSelfLinks(list);
    addOpNotes(list);
    addArgumentNotes(list);
  }
  for (const index of document.querySelectorAll(".tf-op-index")) addFilter(index, INDEX_KINDS, "Filter ops");

  addEventListener("popstate", recall);
  addEventListener("hashchange", () => {
    // Going back, the browser knows where the reader was.
    if (history.state?.tfops) reveal();
    else land();
    remember();
  });
  // Following the link that the address already shows fires no hashchange.
  addEventListener("click", (event) => {
    if (event.target.closest?.("a")?.getAttribute("href") === location.hash) land();
  });
  const isReturn = Boolean(history.state?.tfops);
  recall();
  if (isReturn) reveal();
  else land();
  remember();
})();
