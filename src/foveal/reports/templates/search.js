"use strict";
// Ids are read from attributes and compared as strings; none is ever parsed or put in a selector.
const [box, found, list, more] = ["search", "found", "cards", "more"].map((id) =>
  document.getElementById(id));
const cards = Array.from(list.children, (node) => ({ node, id: node.dataset.id.toLowerCase() }));
const step = Number(list.dataset.step);
let shown = cards.slice(0, step);
let limit = step;

function show() {
  const query = box.value.trim().toLowerCase();
  // The id itself comes first, so that "12" is not lost among "112" and "120".
  const matches = [
    ...cards.filter((card) => card.id === query),
    ...cards.filter((card) => card.id !== query && card.id.includes(query)),
  ];
  for (const card of shown) card.node.hidden = true;
  shown = matches.slice(0, limit);
  for (const card of shown) card.node.hidden = false;
  list.prepend(...shown.map((card) => card.node));
  more.hidden = shown.length === matches.length;
  const [some, all] = [shown, matches].map((part) => part.length.toLocaleString("en"));
  found.textContent = matches.length ? `Showing ${some} of ${all}` : "No id matches";
}

box.addEventListener("input", () => {
  limit = step;
  show();
});
more.addEventListener("click", () => {
  const top = window.scrollY;
  limit += step;
  show();
  window.scrollTo(0, top);
});
show();
