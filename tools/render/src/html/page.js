
"use strict";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
const FILTERS = ["verdict", "severity", "instruction", "area"];
const mutants = Array.from(document.querySelectorAll("article"), (element) => ({
  element,
  text: `${element.textContent} ${element.dataset.instruction}`.toLowerCase(),
}));

function filter() {
  const chosen = FILTERS.map((name) => [name, field(name).value]).filter(([, value]) => value);
  const words = field("search").value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const { element, text } of mutants) {
    const fits = chosen.every(([name, value]) => element.dataset[name]?.split(" ").includes(value));
    element.hidden = !(fits && words.every((word) => text.includes(word)));
    shown += Number(!element.hidden);
  }
  /** @type {HTMLOutputElement} */ (form.querySelector("output")).value = `${shown} of ${mutants.length}`;
}

/** A link leads to its mutant or line, whatever is filtered out or folded away. */
function reveal(/** @type {string} */ hash) {
  const target = document.getElementById(hash.slice(1));
  if (target) {
    target.hidden = false;
    target.closest("details")?.setAttribute("open", "");
    target.tabIndex = -1;
    target.focus();
    target.scrollIntoView();
  }
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => {
  const clicked = /** @type {HTMLElement} */ (event.target);
  if (clicked instanceof HTMLAnchorElement) {
    reveal(clicked.hash);
  } else if (clicked instanceof HTMLButtonElement) {
    form.reset();
    field("verdict").value = "";
    field("instruction").value = clicked.closest("tr")?.dataset.instruction ?? "";
    field("area").value = clicked.dataset.area ?? "";
    filter();
    reveal("#mutants");
  }
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== field("search")) {
    event.preventDefault();
    field("search").focus();
  }
});
filter();
reveal(location.hash);
