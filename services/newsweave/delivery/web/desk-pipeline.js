// The flow and its lag, feeds, webhooks and dead letters.

import { form, input, section, table, tag } from "./desk-parts.js";
import { element, linkButton, moment, small } from "./dom.js";
import { get, path } from "./http.js";

const FLOWS = {
  Articles: ["ingest", "themes", "embedding", "relations", "narratives", "delivery"],
  Clicks: ["profiles", "ranking", "trainer"],
};

function flow([name, services], lag) {
  const stages = services.map((service) => {
    const waiting = Object.entries(lag).filter(([consumer]) => consumer.split(".")[0] === service).reduce((sum, [, count]) => sum + count, 0);
    return element("li", { className: waiting ? "busy" : "" }, element("b", {}, service), small(waiting ? `${waiting.toLocaleString()} waiting` : "up to date"));
  });
  return [element("h3", {}, name), element("ol", { className: "flow" }, stages)];
}

const figure = (value, label) => element("div", {}, element("b", {}, value.toLocaleString()), small(label));
const state = (failures, error, otherwise) => (failures ? [tag(`failing ×${failures}`, "bad"), small(error)] : tag(otherwise));

function outcome(receipt) {
  if (!receipt) return "";
  const problems = [...receipt.errors, ...receipt.skipped].slice(0, 3).map((each) => small(each.field, each.message));
  return [`${receipt.accepted} new, ${receipt.updated} updated, ${receipt.unchanged} unchanged`, problems];
}

export async function pipeline(act) {
  const [status, feeds, hooks, letters] = await Promise.all(["status", "subscriptions", "webhooks", "dead-letters?limit=50"].map((name) => get(`v1/${name}`)));
  return [
    section("Flow",
      element("div", { className: "figures" }, figure(status.articles, "articles"), figure(status.stories, "stories"), figure(status.llm_jobs, "LLM jobs waiting"), figure(status.dead_letters, "dead letters")),
      Object.entries(FLOWS).map((each) => flow(each, status.lag)),
      small(`LLM: ${status.llm}`)),
    section("Feeds",
      table(["Feed", "State", "Last poll", "Items", ""], feeds.items.map((feed) => [
        feed.url, state(feed.failures, feed.error, feed.state), moment(feed.polled_at), outcome(feed.receipt),
        feed.origin === "api" && linkButton("Unsubscribe", () => act("DELETE", path`v1/subscriptions/${feed.id}`)),
      ]), "No feeds are polled."),
      form((body) => act("POST", "v1/subscriptions", body), "Subscribe", input("url", "A feed’s URL"))),
    section("Webhooks", table(["URL", "State", "Waiting", ""], hooks.items.map((hook) => [
      hook.url, state(hook.failures, hook.error, "ok"), hook.waiting, linkButton("Remove", () => act("DELETE", path`v1/webhooks/${hook.id}`)),
    ]), "None. Add one with POST /v1/webhooks.")),
    section("Dead letters", table(["When", "Consumer", "Reason", "Event"], letters.items.map((letter) => [
      moment(letter.time), letter.consumer, letter.reason, element("code", {}, letter.payload.slice(0, 200)),
    ]), "No event has failed.")),
  ];
}
