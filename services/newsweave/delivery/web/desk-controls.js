// The pins, blocks and generation stops that are in force.

import { choice, form, input, section, table, tag } from "./desk-parts.js";
import { linkButton, moment, small } from "./dom.js";
import { get, path } from "./http.js";

const RULES = { pins: "Pin an article", "blocks/article": "Block an article", "blocks/story": "Block a story", "blocks/source": "Block a source" };
const SCOPES = { story: "A story", source: "A source", category: "A category", all: "Everything" };

export async function controls(act) {
  const [rules, stops] = await Promise.all([get("v1/editorial"), get("v1/generation-stops")]);
  const rulePath = (kind, value) => `v1/editorial/${kind}/${encodeURIComponent(value)}`;
  return [
    section("Pins and blocks",
      table(["Rule", "For", "Until", ""], rules.items.map(({ action, target, value, expires_at }) => [
        tag(`${action} ${target}`, action === "block" ? "bad" : ""), value, moment(expires_at) ?? "lifted",
        linkButton("Lift", () => act("DELETE", rulePath(action === "pin" ? "pins" : `blocks/${target}`, value))),
      ]), "Nothing is pinned or blocked."),
      form(({ kind, value }) => act("PUT", rulePath(kind, value)), "Apply", choice("kind", "Rule", RULES), input("value", "Its id or name"))),
    section("Generation stops",
      small("Where generation is stopped, readers get the sources’ own sentences."),
      table(["Scope", "For", "Why", "Since", ""], stops.items.map(({ scope, value, reason, time }) => [
        tag(scope, "bad"), value, reason, moment(time),
        linkButton("Resume", () => act("DELETE", path`v1/generation-stops?scope=${scope}&value=${value ?? ""}`)),
      ]), "Generation is not stopped anywhere."),
      form((body) => act("PUT", "v1/generation-stops", body), "Stop generation", choice("scope", "Scope", SCOPES), input("value", "Which one", false), input("reason", "Why", false))),
  ];
}
