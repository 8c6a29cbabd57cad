// The editors' and operators' desk: one view for each link in the header.

import { controls } from "./desk-controls.js";
import { models } from "./desk-models.js";
import { narratives } from "./desk-narratives.js";
import { pipeline } from "./desk-pipeline.js";
import { $, fill, onSubmit, reporting } from "./dom.js";
import { request, useCredential } from "./http.js";

const VIEWS = new Map(Object.entries({ pipeline, narratives, controls, models }));
const current = () => (VIEWS.has(location.hash.slice(1)) ? location.hash.slice(1) : "pipeline");

async function show() {
  const name = current();
  const content = await VIEWS.get(name)(act);
  if (name !== current()) return;
  fill($("view"), content);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
}

// Makes a change, and shows the view as it then stands.
const act = reporting(async (method, url, body) => {
  $("detail").close();
  await request(method, url, body);
  await show();
});

onSubmit($("unlock"), reporting(({ key }) => (useCredential(key), show())));
addEventListener("hashchange", reporting(show));
setInterval(() => current() === "pipeline" && !$("view").contains(document.activeElement) && show().catch(() => {}), 3000);
reporting(show)();
