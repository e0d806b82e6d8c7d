"use strict";
// The buttons above each tree. The page is complete without them.
const STEP = 1.25;

for (const figure of document.querySelectorAll("figure")) {
  const [tools, pane, canvas] = [".tools", ".tree", ".canvas"].map(name => figure.querySelector(name));
  const fit = tools.querySelector("[data-tool=fit]");
  let scale = 1;

  // A wide chart opens on its root, which stands in the middle.
  function zoomTo(wanted, isFitted = false) {
    canvas.style.zoom = scale = wanted;
    fit.setAttribute("aria-pressed", isFitted);
    pane.scrollLeft = (pane.scrollWidth - pane.clientWidth) / 2;
  }

  // Lines keep their width of one pixel at any scale, so the first guess can be too large.
  function fitWhole() {
    zoomTo(1, true);
    for (let tries = 0; tries < 8; tries++) {
      const share = Math.min(pane.clientWidth / pane.scrollWidth, pane.clientHeight / pane.scrollHeight);
      if (share < 1) zoomTo(scale * share * 0.98, true);
    }
  }

  const refit = () => fit.getAttribute("aria-pressed") === "true" ? fitWhole() : zoomTo(scale);
  const actions = {
    fit: on => on ? fitWhole() : zoomTo(1),
    smaller: () => zoomTo(scale / STEP),
    larger: () => zoomTo(scale * STEP),
    chart: on => { canvas.className = `canvas ${on ? "chart" : "outline"}`; refit(); },
    unfold: on => { canvas.querySelectorAll("input").forEach(box => box.checked = on); refit(); },
  };
  for (const button of tools.children) {
    button.addEventListener("click", () => {
      const on = button.getAttribute("aria-pressed") === "false";
      if (button.hasAttribute("aria-pressed")) button.setAttribute("aria-pressed", on);
      actions[button.dataset.tool](on);
    });
  }
  tools.hidden = false;
  if (pane.scrollWidth > pane.clientWidth) tools.querySelector("[data-tool=chart]").click();
}
