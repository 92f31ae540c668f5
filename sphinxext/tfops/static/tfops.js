// Enhancements only: every page reads without them.
(() => {
  "use strict";
  const LONG_LIST = 20;

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function addFilter(list, items, noun, textOf) {
    const label = `Filter ${noun}`;
    const input = make("input", { type: "search", placeholder: label, ariaLabel: label });
    const status = make("span", { className: "tf-quiet", role: "status" });
    list.prepend(make("div", { className: "tf-tools" }, input, status));
    const groups = [...list.querySelectorAll(".tf-group")];
    let texts, wasOpen;
    input.addEventListener("input", () => {
      texts ??= items.map((item) => textOf(item).toLowerCase());
      const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
      wasOpen ??= groups.map((group) => group.open);
      let shown = 0;
      items.forEach((item, index) => {
        item.hidden = !words.every((word) => texts[index].includes(word));
        shown += !item.hidden;
      });
      groups.forEach((group, index) => {
        group.hidden = words.length > 0 && !group.querySelector(".tf-node:not([hidden])");
        group.open = words.length ? !group.hidden : wasOpen[index];
      });
      if (!words.length) wasOpen = undefined;
      status.textContent = words.length ? `${shown} of ${items.length} ${noun}` : "";
    });
  }

  function reveal(hash) {
    const target = document.getElementById(decodeURIComponent(hash.slice(1)));
    const list = target?.closest(".tf-list, .tf-op-index, .tf-header");
    if (!list) return;
    const filter = list.querySelector(".tf-tools input");
    if (filter?.value && target.closest("[hidden]")) {
      filter.value = "";
      filter.dispatchEvent(new Event("input"));
    }
    for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
      fold.open = true;
    }
    // At once: nodes take their real height as they come into view, which derails a smooth scroll.
    requestAnimationFrame(() => target.scrollIntoView({ behavior: "instant" }));
  }

  for (const list of document.querySelectorAll(".tf-list")) {
    const nodes = [...list.querySelectorAll(".tf-node")];
    const textOf = (node) =>
      [...node.querySelectorAll(".tf-node-name, .tf-node-op")].map((part) => part.textContent).join(" ");
    if (nodes.length > LONG_LIST) addFilter(list, nodes, "nodes", textOf);
  }
  for (const index of document.querySelectorAll(".tf-op-index")) {
    const rows = [...index.querySelectorAll("tbody tr")];
    const textOf = (row) => [...row.cells].map((cell) => cell.textContent).join(" ");
    if (rows.length > LONG_LIST) addFilter(index, rows, "ops", textOf);
  }
  addEventListener("hashchange", () => reveal(location.hash));
  // Following the link that the address already shows fires no hashchange.
  addEventListener("click", (event) => {
    if (event.target.closest?.("a")?.getAttribute("href") === location.hash) reveal(location.hash);
  });
  reveal(location.hash);
})();
