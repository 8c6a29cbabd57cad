// The feed, and its live updates.

import * as api from "./reader-api.js";
import { $, element, fill, onSubmit, reporting } from "./dom.js";
import { useCredential } from "./http.js";
import { articleView, card } from "./reader-cards.js";
import { profilePanel } from "./reader-profile.js";

const shown = new Map(); // By narrative id.
const followed = new Set();
const linkedNarrative = new URLSearchParams(location.search).get("narrative");
let cursor = "";
let latestRequest = 0;
const RETRY_MS = 2000;

// An event may be about a card that is still on its way, so it waits until those are drawn.
const arriving = new Set();
function awaited(load) {
  return (...values) => {
    const drawn = load(...values).finally(() => arriving.delete(drawn));
    arriving.add(drawn);
    return drawn;
  };
}

async function refresh() {
  const { story_ids } = await api.follows();
  followed.clear();
  for (const id of story_ids) followed.add(id);
  await Promise.all([linkedNarrative ? loadLinked() : loadFeed(""), profile.load()]);
}

const profile = profilePanel(refresh);

const open = reporting(async (id, context = {}) => {
  const [article, related] = await Promise.all([api.article(id), api.related(id)]);
  fill($("article-content"), articleView(article, related.items, open));
  if (!$("article").open) $("article").showModal();
  await api.report({ type: "click", article_id: id, ...context });
  await refresh();
});

function draw(entry, place = "append") {
  const { narrative } = entry.item;
  const context = { ...entry.context, narrative_id: narrative.id, revision: narrative.revision };
  const node = card(entry.item, { open: (id) => open(id, context), mute: profile.mute, followed });
  entry.node ? entry.node.replaceWith(node) : $("feed")[place](node);
  entry.node = node;
  shown.set(narrative.id, entry);
}

function clear(...replacements) {
  shown.clear();
  fill($("feed"), replacements);
}

const drawFeed = awaited(async (from) => {
  const thisRequest = ++latestRequest;
  const page = await api.feed(from);
  if (thisRequest !== latestRequest) return null;
  if (!from) clear();
  for (const item of page.items) draw({ item, context: { request_id: page.request_id, position: shown.size } });
  cursor = page.cursor;
  $("more").hidden = !cursor;
  $("empty").hidden = shown.size > 0;
  return page;
});

async function loadFeed(from) {
  const page = await drawFeed(from);
  const ids = page?.items.map((item) => item.article.id);
  if (ids?.length) await api.report({ type: "impression", article_ids: ids, request_id: page.request_id });
}

const retractionNotice = () => element("p", { className: "card notice", role: "status" }, "This story has been retracted, and its text is no longer available.");

const loadLinked = awaited(async () => {
  try {
    const narrative = await api.narrative(linkedNarrative);
    if (JSON.stringify(narrative) === JSON.stringify(shown.get(narrative.id)?.item.narrative)) return;
    clear();
    draw({ item: { narrative, reasons: [] } });
  } catch (error) {
    if (error.status !== 410 && !(error.status === 404 && shown.size)) throw error;
    clear(retractionNotice());
  }
});

async function apply({ type, data }) {
  if (type === "newsweave.resync") return refresh();
  while (arriving.size) await Promise.allSettled(arriving);
  const entry = shown.get(data.narrative_id);
  if (entry && data.revision <= entry.item.narrative.revision) return;
  if (entry && type.endsWith("retracted") && !data.replaced_by) return remove(entry);
  if (!entry && !(data.narrative && data.materially_new && followed.has(data.story_id))) return;

  // Asked for again, since a reader who has read the story gets only what is new to them.
  const narrative = await api.narrative(data.narrative_id).catch((error) => {
    // An outage is no retraction.
    if (error.status !== 404 && error.status !== 410) throw error;
  });
  if (shown.get(data.narrative_id) !== entry) return apply({ type, data });
  if (!narrative) return entry && remove(entry);
  const sameStory = [...shown.values()].find((other) => other !== entry && other.item.narrative.story_id === narrative.story_id);
  if (sameStory) remove(sameStory);
  shown.delete(data.narrative_id);
  const stillFocal = entry?.item.article?.id === narrative.sources[0];
  const item = { ...entry?.item, narrative, article: stillFocal ? entry.item.article : null, reasons: entry?.item.reasons ?? ["You follow this story"] };
  draw({ ...entry, item }, "prepend");
}

function remove(entry) {
  entry.node.replaceWith(linkedNarrative ? retractionNotice() : "");
  shown.delete(entry.item.narrative.id);
}

async function showStatus(wasReady = true) {
  const status = await api.status().catch(() => null);
  if (status) {
    const counts = `${status.articles.toLocaleString()} articles in ${status.stories.toLocaleString()} stories`;
    $("status").textContent = counts + (status.ready ? "" : ", importing more");
    if ((status.ready && !wasReady) || (!$("empty").hidden && status.stories)) await reporting(refresh)();
    // The stream tells only of narratives that were in the reader's feed, which a link's need not have been.
    else if (linkedNarrative) await loadLinked().catch(() => {});
  }
  setTimeout(showStatus, status?.ready ? 15000 : 2000, status?.ready ?? wasReady);
}

onSubmit($("unlock"), reporting(({ key }) => (useCredential(key), refresh())));
$("refresh").onclick = reporting(refresh);
$("more").onclick = reporting(() => loadFeed(cursor));
$("article").onclick = (event) => event.target === $("article") && $("article").close();

// Events are applied one at a time, in order.
let applied = Promise.resolve();
function hear(event) {
  const applying = () => apply(event).catch((error) => {
    // No event comes twice, so one that meets an outage is tried again.
    if (!error.status || error.status === 429 || error.status >= 500) setTimeout(hear, RETRY_MS, event);
    throw error;
  });
  applied = applied.then(reporting(applying));
}
await api.listen(hear);
await reporting(refresh)();
showStatus();
