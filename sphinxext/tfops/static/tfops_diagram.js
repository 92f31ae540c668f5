// A diagram that is too large or too small to read in place can be dragged, zoomed and enlarged.
(() => {
  "use strict";
  const LEAST_FONT_PIXELS = 9;

  function button(textContent, onclick, label) {
    const labels = label && { ariaLabel: label, title: label };
    return Object.assign(document.createElement("button"), { type: "button", textContent, onclick }, labels);
  }

  // Touch and the arrow keys scroll it already.
  function addDragging(diagram) {
    let start, hasMoved;
    diagram.addEventListener("pointerdown", (event) => {
      hasMoved = false;
      if (event.pointerType !== "mouse" || event.button || !event.target.closest("svg")) return;
      start = { x: event.clientX, y: event.clientY, left: diagram.scrollLeft, top: diagram.scrollTop };
    });
    addEventListener("pointermove", (event) => {
      if (!start) return;
      const [x, y] = [event.clientX - start.x, event.clientY - start.y];
      hasMoved ||= Math.hypot(x, y) > 4;
      if (hasMoved) diagram.scrollTo({ left: start.left - x, top: start.top - y, behavior: "instant" });
    });
    addEventListener("pointerup", () => (start = undefined));
    diagram.addEventListener("dragstart", (event) => event.preventDefault());
    // Letting go over a box doesn't follow its link.
    diagram.addEventListener("click", (event) => {
      if (!hasMoved) return;
      event.preventDefault();
      event.stopPropagation();
    });
  }

  function backgroundOf(element) {
    const colour = getComputedStyle(element).backgroundColor;
    if (colour !== "rgba(0, 0, 0, 0)") return colour;
    return element.parentElement ? backgroundOf(element.parentElement) : "Canvas";
  }

  function enhance(diagram) {
    const svg = diagram.querySelector("svg");
    const initial = svg.style.cssText;
    const natural = parseFloat(svg.style.width);
    const isLarge = "large" in diagram.dataset;
    const drawing = svg.viewBox.baseVal;
    const width = () => svg.getBoundingClientRect().width;
    let dialog;

    function resize(pixels) {
      const before = svg.getBoundingClientRect();
      const x = (diagram.scrollLeft + diagram.clientWidth / 2) / Math.max(before.width, diagram.clientWidth);
      const y = diagram.scrollTop / before.height;
      svg.style.cssText = `width:${pixels}px;max-width:none`;
      const after = svg.getBoundingClientRect();
      diagram.scrollTo(x * after.width - diagram.clientWidth / 2, y * after.height);
    }
    function fit() {
      const height = dialog ? diagram.clientHeight : parseFloat(getComputedStyle(diagram).maxHeight) - 2;
      resize(Math.min(diagram.offsetWidth - 2, (height * drawing.width) / drawing.height));
    }
    function showFirstBox() {
      const first = svg.querySelector(".tf-box").getBoundingClientRect();
      diagram.scrollLeft += first.left + first.width / 2 - diagram.getBoundingClientRect().left - diagram.clientWidth / 2;
    }
    function enlarge() {
      const figure = diagram.parentElement;
      figure.style.minHeight = `${figure.offsetHeight}px`;
      dialog = Object.assign(document.createElement("dialog"), { className: "tf-enlarged", ariaLabel: "Diagram" });
      dialog.style.background = backgroundOf(figure);
      dialog.addEventListener("cancel", (event) => (event.preventDefault(), shrink()));
      tools.before(dialog);
      dialog.append(tools, diagram);
      dialog.showModal();
      resize(natural);
      update();
      diagram.focus();
      showFirstBox();
    }
    function shrink() {
      if (!dialog) return;
      dialog.close();
      dialog.replaceWith(tools, diagram);
      dialog = undefined;
      diagram.parentElement.style.minHeight = "";
      svg.style.cssText = initial;
      update();
      toggle.focus({ preventScroll: true });
      showFirstBox();
    }
    function update() {
      const canMove = isLarge || Boolean(dialog);
      const fontPixels = (svg.getAttribute("font-size") * width()) / drawing.width;
      tools.hidden = !canMove && fontPixels >= LEAST_FONT_PIXELS;
      for (const zoom of zooms) zoom.hidden = !canMove;
      toggle.textContent = dialog ? "Close" : "Enlarge";
      diagram.classList.toggle("tf-draggable", canMove);
      if (canMove) diagram.tabIndex = 0;
      else diagram.removeAttribute("tabindex");
    }

    const zooms = [
      button("+", () => resize(width() * 1.3), "Zoom in"),
      button("−", () => resize(width() / 1.3), "Zoom out"),
      button("Fit", fit, "Fit the whole diagram"),
    ];
    const toggle = button("Enlarge", () => (dialog ? shrink() : enlarge()));
    const tools = Object.assign(document.createElement("div"), { className: "tf-tools" });
    tools.append(...zooms, toggle);
    diagram.before(tools);
    addDragging(diagram);
    diagram.addEventListener("click", (event) => !event.defaultPrevented && event.target.closest("a") && shrink());
    addEventListener("beforeprint", shrink);
    // Also when a tab or a fold that holds it opens.
    new ResizeObserver(() => requestAnimationFrame(update)).observe(diagram);
    update();
    showFirstBox();
  }

  document.querySelectorAll(".tf-diagram").forEach(enhance);
})();
