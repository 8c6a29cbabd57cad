// Builds elements. Text goes in as text nodes only, so nothing that a publisher or reader wrote is markup.

export const $ = (id) => document.getElementById(id);
const present = (children) => children.flat(2).filter((child) => child || child === 0);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...present(children));
  return made;
}

export const fill = (parent, ...children) => parent.replaceChildren(...present(children));
export const button = (text, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, text);
export const linkButton = (text, onclick, properties = {}) => button(text, onclick, { className: "link", ...properties });
export const small = (...parts) => element("p", { className: "small" }, present(parts).join(" · "));

export const day = (iso) => iso && new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium" });
export const moment = (iso) => iso && new Date(iso).toLocaleString(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" }).replaceAll(" ", "\u00a0");
export const publisher = ({ source, url }) => source || (url && URL.parse(url)?.hostname);

export function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    action(Object.fromEntries(new FormData(form)));
    form.reset();
  };
  return form;
}

// Shows a failure at the top of the page, and asks for a key if one is what is missing.
export const reporting = (action) => async (...values) => {
  try {
    await action(...values);
    $("problem").hidden = $("unlock").hidden = true;
  } catch (error) {
    $("problem").textContent = error.status === 401 ? "This server needs a valid key or token." : error.message;
    $("problem").hidden = false;
    $("unlock").hidden = error.status !== 401 && error.status !== 403;
  }
};
