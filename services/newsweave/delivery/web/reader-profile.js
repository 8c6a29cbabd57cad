// The side panel: interests, mutes, history, export and erasure.

import * as api from "./reader-api.js";
import { $, element, fill, linkButton, onSubmit, reporting } from "./dom.js";

const ERASURE_POLLS = 150;
const POLL_MS = 200;

// An erasure is applied in the background, and reaches the followed stories after the profile.
async function forget() {
  await api.erase();
  for (let left = ERASURE_POLLS; left && (await api.follows()).story_ids.length; left--) {
    await new Promise((wake) => setTimeout(wake, POLL_MS));
  }
}

export function profilePanel(refresh) {
  let stated = [];
  let muted = { themes: [], sources: [] };

  const changing = (action) => reporting(async (...values) => {
    await action(...values);
    await refresh();
  });
  const state = changing(api.stateInterests);
  const setMuted = changing((kind, values) => api.setMutes({ ...muted, [kind]: values }));
  const mute = (kind, value) => setMuted(kind, [...muted[kind], value]);
  const without = (values, value) => values.filter((other) => other !== value);
  const chip = (text, className, label, remove) => element("li", { className }, text, linkButton("×", remove, { ariaLabel: label, title: label }));

  onSubmit($("follow"), ({ interest }) => state([...stated, interest]));
  onSubmit($("mute"), ({ theme }) => mute("themes", theme));
  $("forget").onclick = changing(forget);
  $("export").onclick = reporting(async () => {
    const file = new Blob([JSON.stringify(await api.exported(), null, 2)], { type: "application/json" });
    element("a", { href: URL.createObjectURL(file), download: "newsweave-reader.json" }).click();
  });
  // On a phone the panel starts folded, so that the news comes first.
  $("profile").open = matchMedia("(min-width: 48rem)").matches;

  async function load() {
    let profile;
    [profile, muted] = await Promise.all([api.profile(), api.mutes()]);
    stated = profile.stated_interests;
    $("description").textContent = profile.description ?? "Open a few stories, or name a subject, and the feed will follow.";
    fill($("interests"), profile.interests.filter((each) => !muted.themes.includes(each)).map((each) => stated.includes(each)
      ? chip(each, "stated", `Stop following ${each}`, () => state(without(stated, each)))
      : chip(each, "", `Mute ${each}`, () => mute("themes", each))));
    fill($("muted"), ["themes", "sources"].map((kind) =>
      muted[kind].map((each) => chip(each, "", `Unmute ${each}`, () => setMuted(kind, without(muted[kind], each))))));
    const titles = profile.history.map((read) => read.title).filter(Boolean).slice(0, 5);
    fill($("history"), titles.map((title) => element("li", {}, title)));
    $("reading").hidden = !titles.length;
  }

  return { load, mute };
}
