// Users' text only ever reaches the page as text nodes, made here.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const jpeg = (base64, alt = "") => make("img", { src: `data:image/jpeg;base64,${base64}`, alt });

export function scoreBar(score) {
  const fill = make("i", { className: score < 0.6 ? "doubtful" : "" });
  fill.style.width = `${100 * score}%`;
  const figure = make("span", {}, `${Math.round(100 * score)}%`);
  return make("span", { className: "score" }, make("span", { className: "bar" }, fill), figure);
}

export function download(blob, name) {
  const link = make("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
