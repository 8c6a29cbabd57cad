// Narratives that readers have been shown, each with its audit trail and controls.

import { form, input, section, table, tag } from "./desk-parts.js";
import { $, button, day, element, fill, linkButton, moment, publisher, reporting, small } from "./dom.js";
import { get, path } from "./http.js";

const PAGE = 50;
const score = (support) => support != null && `support ${support.toFixed(2)}`;

function revision(entry) {
  const { narrative, attempt } = entry;
  const kept = (narrative?.sentences ?? []).map((each) => [
    [each.text, small("kept", score(each.support))],
    [each.evidence ?? "The source’s own words.", small(each.sources)],
  ]);
  const rejected = (attempt?.rejected ?? []).map((each) => [
    [element("del", {}, each.text), element("p", { className: "small bad" }, ["rejected", each.reason, score(each.support)].filter(Boolean).join(" · "))],
    [each.evidence, small(each.source)],
  ]);
  return element("li", {},
    element("h4", {}, `Revision ${entry.revision} `, tag(entry.action), narrative && tag(narrative.method, narrative.method)),
    small(moment(entry.time), entry.reason, attempt && [attempt.model, `prompt ${attempt.prompt_version}`, `checked by ${attempt.checker}`]),
    small(Object.entries(entry.source_revisions).map(([id, number]) => `${id} (revision ${number})`)),
    kept.length + rejected.length > 0 && table(["Sentence", "Evidence"], [...kept, ...rejected]));
}

function members(story, act) {
  const boxes = story.articles.map((each) => element("input", { type: "checkbox", value: each.id, ariaLabel: `Choose ${each.title}` }));
  const chosen = () => boxes.filter((box) => box.checked).map((box) => box.value);
  return [
    element("h3", {}, "Articles in this story"),
    table(["", "Article", ""], story.articles.map((each, place) => [
      boxes[place], [each.title, small(publisher(each), day(each.published_at))],
      element("span", { className: "actions" },
        linkButton("Pin", () => act("PUT", path`v1/editorial/pins/${each.id}`)),
        linkButton("Block", () => act("PUT", path`v1/editorial/blocks/article/${each.id}`))),
    ])),
    boxes.length > 1 && button("Split the chosen articles into their own story", () => act("POST", path`v1/stories/${story.id}/split`, { article_ids: chosen() })),
  ];
}

async function showDetail(id, act) {
  const storyId = id.slice(0, id.lastIndexOf("-"));
  const [audit, story] = await Promise.all([get(path`v1/narratives/${id}/audit`), get(path`v1/stories/${storyId}`).catch(() => null)]);
  fill($("detail-content"),
    small(`Narrative ${id}`),
    element("h2", {}, audit.items.find((each) => each.narrative)?.narrative.headline ?? "Retracted"),
    form((body) => act("PUT", path`v1/narratives/${id}/retraction`, body), "Retract story", input("reason", "Why it is retracted", false)),
    element("p", { className: "actions" },
      linkButton("Block this story", () => act("PUT", path`v1/editorial/blocks/story/${storyId}`)),
      linkButton("Stop generation for this story", () => act("PUT", "v1/generation-stops", { scope: "story", value: storyId }))),
    element("h3", {}, "Audit trail"),
    element("ol", { className: "audit" }, audit.items.map(revision)),
    story && members(story, act));
  $("detail").showModal();
}

export async function narratives(act) {
  const list = element("div");
  const open = reporting((id) => showDetail(id, act));
  const load = async (filter, offset) => {
    const { items } = await get(`v1/narratives?limit=${PAGE}&offset=${offset}${filter}`);
    fill(list,
      table(["Narrative", "Text", "Readers", "Changed", ""], items.map(({ id, narrative, readers, updated_at, retracted_by_editor }) => [
        linkButton(narrative?.headline ?? id, () => open(id)),
        narrative ? tag(narrative.method, narrative.method) : tag("retracted", "bad"), readers, moment(updated_at),
        retracted_by_editor && linkButton("Restore", () => act("DELETE", path`v1/narratives/${id}/retraction`)),
      ]), "None yet. A narrative is listed once a reader has been shown it."),
      items.length === PAGE && button("Older", reporting(() => load(filter, offset + PAGE))));
  };
  await load("", 0);
  const onlyGenerated = element("input", { type: "checkbox", onchange: reporting(() => load(onlyGenerated.checked ? "&method=generated" : "", 0)) });
  return section("Narratives", form(({ id }) => open(id.trim()), "Audit", input("id", "A narrative’s id")), element("label", {}, onlyGenerated, " Only generated ones"), list);
}
