(() => {
  "use strict";

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function addZoom(diagram) {
    const svg = diagram.querySelector("svg");
    const initial = svg.style.cssText;
    function resize(width) {
      const before = svg.getBoundingClientRect();
      const x = (diagram.scrollLeft + diagram.clientWidth / 2) / Math.max(before.width, diagram.clientWidth);
      const y = diagram.scrollTop / before.height;
      svg.style.cssText = width ? `width:${width}px;max-width:none` : initial;
      const after = svg.getBoundingClientRect();
      diagram.scrollTo(x * after.width - diagram.clientWidth / 2, y * after.height);
    }
    const width = () => svg.getBoundingClientRect().width;
    function fit() {
      const box = svg.viewBox.baseVal;
      const height = parseFloat(getComputedStyle(diagram).maxHeight) - 4;
      resize(Math.min(diagram.clientWidth, (height * box.width) / box.height));
    }
    const actions = [
      ["+", "Zoom in", () => resize(width() * 1.3)],
      ["−", "Zoom out", () => resize(width() / 1.3)],
      ["Fit", "Fit the whole diagram", fit],
      ["Reset", "Reset the zoom", () => resize()],
    ];
    const buttons = actions.map(([text, ariaLabel, onclick]) =>
      make("button", { type: "button", ariaLabel, title: ariaLabel, onclick }, text),
    );
    diagram.before(make("div", { className: "tf-tools" }, ...buttons));
    // A wide diagram opens on its first box, which is an input.
    const first = svg.querySelector(".tf-terminal, .tf-box").getBoundingClientRect();
    const frame = diagram.getBoundingClientRect();
    diagram.scrollLeft = first.left + first.width / 2 - frame.left - diagram.clientWidth / 2;
  }

  document.querySelectorAll(".tf-diagram").forEach(addZoom);
})();
