// Models with their scores, and clicks by the ranker's version.

import { section, table, tag } from "./desk-parts.js";
import { button, element, linkButton, moment, small } from "./dom.js";
import { get, path } from "./http.js";

const HOURS = 48;
const HOUR = 3_600_000;
const SERIES = 4;
const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [480, 190, 44, 10, 24];
const versionName = (version) => (version ? `version ${version}` : "built-in");

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children.flat());
  return made;
}

function chart(title, series, measure, format) {
  const now = Date.now();
  const top = Math.max(...series.flat().map(measure)) || 1;
  const x = (time) => LEFT + (WIDTH - LEFT - 14) * (1 - (now - time) / (HOURS * HOUR));
  const y = (value) => TOP + (HEIGHT - TOP - BOTTOM) * (1 - value / top);
  const point = (row) => [x(Date.parse(row.hour)), y(measure(row))];
  const grid = [0, top / 2, top].flatMap((value) => [
    shape("line", { x1: LEFT, x2: WIDTH - 14, y1: y(value), y2: y(value) }),
    shape("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ]);
  const times = [HOURS, HOURS / 2, 0].map((ago) => shape("text", { x: x(now - ago * HOUR), y: HEIGHT - 6, "text-anchor": "middle" }, ago ? `${ago} h ago` : "now"));
  const lines = series.map((rows, place) => shape("g", { class: `series-${place}` },
    shape("polyline", { points: rows.map(point).join(" ") }),
    rows.map((row) => shape("circle", { cx: point(row)[0], cy: point(row)[1], r: 3 }, shape("title", {}, `${moment(row.hour)}: ${format(measure(row))}`)))));
  return element("figure", {}, element("figcaption", {}, title), shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title }, grid, times, lines));
}

function clicks(outcomes) {
  const series = [...Map.groupBy(outcomes.toSorted((a, b) => a.hour.localeCompare(b.hour)), (row) => row.version).values()].slice(-SERIES);
  const total = (rows, name) => rows.reduce((sum, row) => sum + row[name], 0);
  const percent = (rate) => `${(100 * rate).toFixed(1)}%`;
  return section("Clicks by model",
    series.length > 0 && element("div", { className: "charts" },
      chart("Clicks an hour", series, (row) => row.clicks, (count) => count.toLocaleString()),
      chart("Click rate", series, (row) => row.click_rate ?? 0, percent)),
    table(["Ranker", "Impressions", "Clicks", "Click rate"], series.map((rows, place) => [
      element("span", { className: `series-${place}` }, `● ${versionName(rows[0].version)}`),
      total(rows, "impressions").toLocaleString(), total(rows, "clicks").toLocaleString(), percent(total(rows, "clicks") / (total(rows, "impressions") || 1)),
    ]), `No impressions with a feed’s request_id in the last ${HOURS} hours.`));
}

function model({ name, live, challenger, last_run, versions }, act) {
  const post = (action, body) => () => act("POST", path`v1/models/${name}/${action}`, body);
  const scores = (each) => Object.entries(each).map(([measure, value]) => `${measure.replaceAll("_", " ")} ${+value.toFixed(2)}`).join(", ");
  return section(`Model: ${name}`,
    small(`Live: ${versionName(live)}`, challenger && `${versionName(challenger.version)} serves ${challenger.percent}% of readers`, last_run && `last training ${moment(last_run.time)}: ${last_run.outcome}`),
    table(["Version", "Status", "Trained", "Scores", ""], versions.map((each) => [
      each.version, tag(each.status, each.status === "refused" ? "bad" : ""), moment(each.created_at), scores(each.scores),
      each.version !== live && linkButton("Make live", post("promote", { version: each.version })),
    ]), "Nothing has been trained yet."),
    element("p", { className: "actions" }, button("Train now", post("train")), button("Roll back", post("rollback"), { disabled: !live })));
}

export async function models(act) {
  const [all, outcomes] = await Promise.all([get("v1/models"), get(`v1/models/ranker/outcomes?hours=${HOURS}`)]);
  return [clicks(outcomes.items), all.items.map((each) => model(each, act))];
}
