import * as api from "./api.js";
import { articleView, card, element, linkButton } from "./cards.js";

const $ = (id) => document.getElementById(id);
const shown = new Map(); // By narrative id.
let cursor = "";
let stated = [];
let latestRequest = 0;

const reporting = (action) => async (...values) => {
  try {
    await action(...values);
    $("problem").hidden = $("unlock").hidden = true;
  } catch (error) {
    $("problem").textContent = error.status === 401 ? "This server needs an API key." : error.message;
    $("problem").hidden = false;
    $("unlock").hidden = error.status !== 401 && error.status !== 403;
  }
};

const open = reporting(async (id, context = {}) => {
  const [article, related] = await Promise.all([api.article(id), api.related(id)]);
  $("article-content").replaceChildren(...articleView(article, related.items, open));
  if (!$("article").open) $("article").showModal();
  await api.report({ type: "click", article_id: id, ...context });
  await refresh();
});

function draw(entry) {
  const { narrative } = entry.item;
  const context = { ...entry.context, narrative_id: narrative.id, revision: narrative.revision };
  const node = card(entry.item, (id) => open(id, context));
  entry.node ? entry.node.replaceWith(node) : $("feed").append(node);
  entry.node = node;
}

async function loadFeed(from) {
  const thisRequest = ++latestRequest;
  const page = await api.feed(from);
  if (thisRequest !== latestRequest) return;
  if (!from) {
    shown.clear();
    $("feed").replaceChildren();
  }
  for (const item of page.items) {
    const entry = { item, context: { request_id: page.request_id, position: shown.size } };
    shown.set(item.narrative.id, entry);
    draw(entry);
  }
  cursor = page.cursor;
  $("more").hidden = !cursor;
  $("empty").hidden = shown.size > 0;
  const ids = page.items.map((item) => item.article.id);
  if (ids.length) await api.report({ type: "impression", article_ids: ids, request_id: page.request_id });
}

async function loadProfile() {
  const profile = await api.profile();
  stated = profile.stated_interests;
  $("description").textContent = profile.description ?? "Open a few stories, or name a subject, and the feed will follow.";
  $("interests").replaceChildren(...profile.interests.map((interest) => {
    if (!stated.includes(interest)) return element("li", {}, interest);
    const remove = linkButton("×", () => follow(stated.filter((other) => other !== interest)));
    remove.ariaLabel = `Stop following ${interest}`;
    return element("li", { className: "stated" }, interest, remove);
  }));
  const titles = profile.history.map((read) => read.title).filter(Boolean).slice(0, 5);
  $("history").replaceChildren(...titles.map((title) => element("li", {}, title)));
  $("reading").hidden = !titles.length;
}

const refresh = () => Promise.all([loadFeed(""), loadProfile()]);

const follow = reporting(async (interests) => {
  await api.stateInterests(interests);
  await refresh();
});

function applyChange({ type, data }) {
  const entry = shown.get(data.narrative_id);
  if (!entry || data.revision <= entry.item.narrative.revision) return;
  if (type.endsWith("retracted")) {
    entry.node.remove();
    shown.delete(data.narrative_id);
  } else if (data.narrative) {
    entry.item.narrative = data.narrative;
    draw(entry);
  }
}

async function showStatus(wasReady = true) {
  const status = await api.status().catch(() => null);
  if (status) {
    const llm = { ready: "", off: "", loading: " · the AI writer is loading" }[status.llm] ?? " · the AI writer is unavailable";
    const counts = `${status.articles.toLocaleString()} articles in ${status.stories.toLocaleString()} stories`;
    $("status").textContent = `${counts}${status.ready ? "" : ", importing more"}${llm}`;
    if ((status.ready && !wasReady) || (!shown.size && status.stories)) await reporting(refresh)();
  }
  setTimeout(showStatus, status?.ready ? 10000 : 2000, status?.ready ?? wasReady);
}

function onSubmit(id, action) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    action($(id).elements[0].value);
    $(id).reset();
  };
}

onSubmit("follow", (interest) => follow([...stated, interest]));
onSubmit("unlock", reporting((key) => (api.useKey(key), refresh())));
$("refresh").onclick = reporting(refresh);
$("more").onclick = reporting(() => loadFeed(cursor));
$("forget").onclick = reporting(() => api.erase().then(refresh));
$("article").onclick = (event) => event.target === $("article") && $("article").close();

await api.listen(applyChange);
await reporting(refresh)();
showStatus();
