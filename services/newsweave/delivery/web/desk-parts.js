// Pieces that the desk's views share.

import { element, onSubmit } from "./dom.js";

export const section = (title, ...children) => element("section", { className: "card" }, element("h2", {}, title), ...children);
export const tag = (text, className = "") => element("span", { className: `tag ${className}` }, text);
export const input = (name, label, required = true) => element("input", { name, ariaLabel: label, placeholder: label, required });
export const form = (action, label, ...fields) => onSubmit(element("form", {}, ...fields, element("button", {}, label)), action);

export const choice = (name, label, options) =>
  element("select", { name, ariaLabel: label }, Object.entries(options).map(([value, text]) => element("option", { value }, text)));

export function table(headings, rows, whenEmpty) {
  if (!rows.length) return element("p", { className: "small" }, whenEmpty);
  return element("div", { className: "scroll" }, element("table", {},
    element("thead", {}, element("tr", {}, headings.map((text) => element("th", {}, text)))),
    element("tbody", {}, rows.map((cells) => element("tr", {}, cells.map((cell) => element("td", {}, cell)))))));
}
