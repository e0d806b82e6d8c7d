"use strict";
// Shows one of the steps that page.py wrote, and sizes its tree to the room that there is.
const steps = document.querySelectorAll(".step");
const [previous, next, menu, fit] = ["previous", "next", "steps", "fit"].map(id => document.getElementById(id));
const SMALLEST = 0.6, SCROLLED = 0.8, LARGEST = 1.4; // a tree's scale, beside text of 16 pixels
let current = 0, isFitted = false;

function show(wanted) {
  steps[current].classList.remove("current");
  current = menu.selectedIndex = Math.max(0, Math.min(steps.length - 1, wanted));
  steps[current].classList.add("current");
  previous.setAttribute("aria-disabled", current === 0);
  next.setAttribute("aria-disabled", current === steps.length - 1);
  placeTree();
}

// A tree that would be too small to read scrolls instead, and starts at what the step is about.
function placeTree() {
  const svg = steps[current].querySelector("svg");
  if (!svg) return;
  const pane = svg.parentNode, size = svg.viewBox.baseVal;
  const unit = parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
  const whole = Math.min((pane.offsetWidth - 2) / size.width, (pane.offsetHeight - 2) / size.height, LARGEST * unit);
  const scale = isFitted || whole >= SMALLEST * unit ? whole : SCROLLED * unit;
  svg.style.width = `${size.width * scale}px`;
  svg.style.height = `${size.height * scale}px`;
  const named = new Set([...steps[current].querySelectorAll(".name")].map(name => name.textContent));
  const nodes = [...svg.querySelectorAll("[data-node]")];
  const subject = nodes.findLast(node => node.classList.contains("highlighted"))
    ?? nodes.findLast(node => named.has(node.querySelector("title").textContent.split(",")[0]))
    ?? nodes[0];
  const box = subject.getBoundingClientRect(), frame = pane.getBoundingClientRect();
  pane.scrollLeft += box.left + box.width / 2 - frame.left - pane.clientWidth / 2;
  pane.scrollTop += box.bottom + 16 * scale - frame.top - pane.clientHeight;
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
  ["ArrowLeft", back], ["PageUp", back], ["ArrowRight", forward], ["PageDown", forward],
  ["Home", () => go(0)], ["End", () => go(steps.length - 1)], ["f", toggleFit], ["F", toggleFit],
]);

previous.addEventListener("click", back);
next.addEventListener("click", forward);
fit.addEventListener("click", toggleFit);
menu.addEventListener("change", () => go(menu.selectedIndex));
addEventListener("keydown", event => {
  if (!keys.has(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys.get(event.key)();
});
addEventListener("hashchange", showAddressed);
addEventListener("resize", placeTree);
document.body.classList.add("live");
document.querySelector("main").setAttribute("aria-live", "polite");
showAddressed();
