// Ranks ops in the op index's filter and in the site's search. Names match as in registry/lookup.py.
(() => {
  "use strict";
  const PASTED_ERROR = /Op type not registered\W+([\w>]+)/i;

  // "Op python.name python.name,Op,…", the commonest op first.
  function readLookup(element) {
    const entries = element.dataset.tfLookup.split(",").map((entry) => entry.split(" "));
    return new Map(entries.map(([op, ...names], rank) => [op, { names, rank }]));
  }

  // Scores an op. `named` is above 0 if the query is one of its names, `near` if they hold all its words.
  function scorer(query, lookup) {
    const pasted = query.match(PASTED_ERROR)?.[1];
    const asked = pasted ?? query.trim().replace(/^['"`]+|['"`]+$/g, "").replace(/(\w)\(.*/, "$1");
    const bare = asked.replace(/^(tf|tensorflow)\./, "").replace(/^raw_ops\./, "");
    const isOpOnly = Boolean(pasted) || asked.includes("raw_ops.");
    const lower = bare.toLowerCase();
    const words = lower.split(/\s+/);
    const ending = `.${words.join("_")}`;
    const points = (...tests) => tests.reduce((sum, test) => 2 * sum + Number(test), 0);
    return (op) => {
      const { names: all = [], rank = Infinity } = lookup.get(op) ?? {};
      const names = isOpOnly ? [] : all;
      const dotted = names.map((name) => `.${name.toLowerCase()}`);
      const isFunction = names.includes(bare);
      const named = points(
        isFunction && bare !== asked,
        op === bare,
        isFunction,
        [op.toLowerCase(), `flex${op.toLowerCase()}`].includes(lower), // TensorFlow Lite adds this prefix.
        dotted.some((name) => name.endsWith(ending)),
      );
      const spelled = `${op.toLowerCase()} ${dotted.join(" ")}`;
      const near = points(lower !== "" && words.every((word) => spelled.includes(word)));
      return { op, named, near, rank };
    };
  }

  const bestFirst = (a, b) => b.named - a.named || b.near - a.near || a.rank - b.rank;

  function rankIndex(index) {
    const lookup = readLookup(index.querySelector("[data-tf-lookup]"));
    const body = index.querySelector("tbody");
    // On the reference's first page the filter leads, and its results come right below it.
    const introduction = [];
    if (index.previousElementSibling?.matches(".tf-categories")) {
      const before = () => (introduction[0] ?? index).previousElementSibling;
      while (before()?.matches("p, .tf-categories")) introduction.unshift(before());
      index.prepend(...introduction);
    }
    // tfops.js calls this with all rows and with those that have every word.
    index.tfopsRank = (query, items, matches) => {
      const isEmpty = !query.trim();
      const [score, matching] = [scorer(query, lookup), new Set(matches)];
      const found = (isEmpty ? [] : items)
        .map((item) => ({ item, ...score(item.element.cells[0].textContent) }))
        .filter(({ item, named, near }) => named || near || matching.has(item))
        .sort(bestFirst)
        .map(({ item }) => item);
      body.prepend(...(isEmpty ? items : found).map((item) => item.element));
      for (const part of introduction) part.hidden = !isEmpty;
      return found;
    };
  }

  // A result is [document, title, anchor, description, score, file, kind], and the best is last.
  function rankSearch(lookup) {
    const perform = Search._performSearch;
    const opOf = (result) => (result[2].startsWith("#op-") ? result[2].slice(4) : "");
    // Sphinx's index holds "Addons>Resampler" escaped, and would show it so.
    const objectsOf = (op) =>
      Search.performObjectSearch(op.toLowerCase().replaceAll(">", "&gt;"), new Set())
        .filter((result) => opOf(result) === op)
        .map(([page, title, ...rest]) => [page, title.replaceAll("&gt;", ">"), ...rest]);
    Search._performSearch = (query, ...terms) => {
      const score = scorer(query, lookup);
      const named = [...lookup.keys()].map(score).filter((one) => one.named).sort(bestFirst);
      const first = named.flatMap(({ op }) => objectsOf(op));
      // Sphinx lists an op up to three times: as a title, an index entry and an object.
      const seen = new Set(first.map(opOf));
      const isNew = (op) => !lookup.has(op) || (!seen.has(op) && seen.add(op));
      const rest = perform(query, ...terms).reverse().filter((result) => isNew(opOf(result)));
      // Ops change places only with each other.
      const isOp = (result) => lookup.has(opOf(result));
      const ops = rest.filter(isOp).map((result) => ({ result, ...score(opOf(result)) })).sort(bestFirst);
      return [...first, ...rest.map((result) => (isOp(result) ? ops.shift().result : result))].reverse();
    };
  }

  document.querySelectorAll(".tf-op-index").forEach(rankIndex);
  const script = document.currentScript;
  // Sphinx doesn't promise these two. Without them, its search keeps its own order.
  const canRank = typeof Search !== "undefined" && Search._performSearch && Search.performObjectSearch;
  if (script.dataset.tfLookup && canRank) rankSearch(readLookup(script));
})();
