"use strict";
// Shows one of the steps that session.html wrote, and fits its tree to the room that there is.
const steps = document.querySelectorAll(".step");
const [previous, next, menu, fit] = ["previous", "next", "steps", "fit"].map(id => document.getElementById(id));
// The ways to lay a tree out, from the fullest to the most compact, each with the smallest scale at which it is read.
const LAYOUTS = [["chart", 0.8], ["outline ruled", 0.85], ["chart bare", 0.85], ["outline", 0.7]];
let current = 0, isFitted = false;

function show(wanted) {
  steps[current].classList.remove("current");
  current = menu.selectedIndex = Math.max(0, Math.min(steps.length - 1, wanted));
  steps[current].classList.add("current");
  previous.setAttribute("aria-disabled", current === 0);
  next.setAttribute("aria-disabled", current === steps.length - 1);
  scrollTo(0, 0);
  placeTree();
}

// The first layout that fits is taken. If none does, the last one scrolls, and starts at what changed.
function placeTree() {
  const pane = steps[current].querySelector(".tree"), canvas = pane?.firstElementChild;
  if (!pane) return;
  for (const [layout, smallest] of LAYOUTS) {
    canvas.className = `canvas ${layout}`;
    canvas.style.zoom = 1;
    const size = canvas.getBoundingClientRect(), room = pane.getBoundingClientRect();
    const whole = Math.min(1, room.width / size.width, room.height / size.height);
    canvas.style.zoom = whole > 0.9999 ? 1 : isFitted ? whole * 0.98 : Math.max(whole * 0.98, smallest);
    if (whole * 0.98 >= smallest) return;
  }
  const changed = [...canvas.querySelectorAll(".highlighted")].at(-1);
  if (changed) pane.scrollTop += changed.getBoundingClientRect().bottom - pane.getBoundingClientRect().bottom + 8;
}

function go(wanted) {
  show(wanted);
  if (location.protocol !== "about:") history.replaceState(null, "", `#${current + 1}`);
}

function showAddressed() {
  show((parseInt(location.hash.slice(1), 10) || 1) - 1);
}

function toggleFit() {
  isFitted = !isFitted;
  fit.setAttribute("aria-pressed", isFitted);
  placeTree();
}

const back = () => go(current - 1), forward = () => go(current + 1);
const keys = new Map([
  [" ", event => (event.shiftKey ? back : forward)()],
  ["ArrowLeft", back], ["PageUp", back], ["ArrowRight", forward], ["PageDown", forward],
  ["Home", () => go(0)], ["End", () => go(steps.length - 1)], ["f", toggleFit], ["F", toggleFit],
]);

previous.addEventListener("click", back);
next.addEventListener("click", forward);
fit.addEventListener("click", toggleFit);
menu.addEventListener("change", () => go(menu.selectedIndex));
for (const type of ["keydown", "keyup"]) addEventListener(type, event => {
  if (!keys.has(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault(); // Else letting go of Space would also press the button that was last clicked.
  if (type === "keydown") keys.get(event.key)(event);
});
addEventListener("hashchange", showAddressed);
addEventListener("resize", placeTree);
document.querySelector(".session").classList.add("live");
document.querySelector("main").setAttribute("aria-live", "polite");
showAddressed();
