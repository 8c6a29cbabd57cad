// A story's card, and an article's view.

import * as api from "./reader-api.js";
import { button, day, element, fill, linkButton, publisher, reporting, small } from "./dom.js";

const prose = (...children) => element("p", { className: "narrative", dir: "auto" }, ...children);

const passage = (sentence, id) => sentence.passages?.[id] ?? sentence.evidence ?? sentence.text;

function timeline(steps, open) {
  return element("ol", { className: "timeline" }, steps.map(({ text, citation }) =>
    element("li", {}, small(day(citation.published_at), publisher(citation)), linkButton(text, () => open(citation.id), { dir: "auto" }))));
}

// One panel under the text shows whichever citation, or the timeline, was last opened.
function disclosures() {
  const panel = element("div", { ariaLive: "polite" });
  const buttons = [];
  function opener(text, content, properties) {
    const made = button(text, reporting(async () => {
      const opening = made.ariaExpanded === "false";
      for (const other of buttons) other.ariaExpanded = String(opening && other === made);
      fill(panel, opening && element("div", { className: "panel" }, await content()));
    }), { ariaExpanded: "false", ...properties });
    buttons.push(made);
    return made;
  }
  return { panel, opener };
}

function followButton(storyId, followed) {
  const label = () => (followed.has(storyId) ? "Following" : "Follow story");
  const made = linkButton(label(), reporting(async () => {
    await api.follow(storyId, !followed.has(storyId));
    followed.delete(storyId) || followed.add(storyId);
    // An update may have drawn the card anew meanwhile.
    for (const each of document.querySelectorAll("[data-follows]")) if (each.dataset.follows === storyId) each.textContent = label();
  }));
  made.dataset.follows = storyId;
  return made;
}

export function card({ article, reasons, narrative, reports = 1 }, { open, mute, followed }) {
  const { panel, opener } = disclosures();
  const marks = (sentence) => sentence.sources.map((id) => {
    const place = narrative.sources.indexOf(id);
    const source = narrative.citations[place];
    return opener(`${place + 1}`, () => [
      small(publisher(source), day(source.published_at)),
      element("blockquote", { dir: "auto" }, passage(sentence, id)),
      linkButton("Read this article", () => open(id)),
    ], { className: "cite", ariaLabel: `Source ${place + 1}` });
  });

  // A headline that only begins the first sentence is not shown twice.
  const [first, ...rest] = narrative.sentences;
  const untitled = first.text.startsWith(narrative.headline);
  const title = element("a", { href: `?narrative=${encodeURIComponent(narrative.id)}` }, untitled ? first.text : narrative.headline);
  title.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(article?.id ?? narrative.sources[0]);
  };
  const body = untitled ? rest : narrative.sentences;
  const history = async () => timeline(narrative.whats_new ? narrative.timeline : (await api.story(narrative.story_id)).timeline, open);

  return element("article", { className: `card ${narrative.method}` },
    narrative.whats_new && element("p", { className: "new" }, "What’s new since you read this"),
    small(article?.category, day(article?.published_at ?? narrative.citations[0].published_at)),
    element("h2", { className: untitled ? "lead" : "", dir: "auto" }, title, untitled && marks(first)),
    body.length > 0 && prose(...body.map((sentence) => [sentence.text, ...marks(sentence), " "])),
    element("ol", { className: "sources small", ariaLabel: "Sources" }, narrative.citations.map((each) =>
      element("li", {}, linkButton(publisher(each) || "Article", () => open(each.id))))),
    panel,
    narrative.label && element("p", { className: "label" }, narrative.label),
    element("footer", {},
      element("ul", { className: "reasons", ariaLabel: "Why this story" }, reasons.map((reason) => element("li", {}, reason))),
      element("div", { className: "actions" },
        (narrative.whats_new || narrative.sources.length > 1 || reports > 1) && opener(narrative.whats_new ? "The story so far" : "Timeline", history, { className: "link" }),
        followButton(narrative.story_id, followed),
        article?.source && linkButton("Mute source", () => mute("sources", article.source), { title: `Mute ${article.source}` }))));
}

export function articleView(article, related, open) {
  const opening = (each) => each.title || (each.abstract || each.body).replace(/^(.{130}\S*).+/s, "$1…");
  const text = article.body.startsWith(article.abstract) ? article.body : `${article.abstract}\n${article.body}`;
  return [
    small(publisher(article), day(article.published_at)),
    element("h2", { id: "article-title", dir: "auto" }, article.title || article.themes.join(" · ")),
    text.split("\n").filter((line) => line.trim()).map((line) => prose(line)),
    article.url && element("p", {}, element("a", { href: article.url, target: "_blank", rel: "noopener noreferrer" }, "Open at the publisher")),
    related.length > 0 && element("h3", {}, "Related coverage"),
    element("ul", {}, related.map((item) => element("li", {}, linkButton(opening(item.article), () => open(item.article.id))))),
  ];
}
