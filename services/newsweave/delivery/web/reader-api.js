// The API, for one reader.

import { credential, get, path, request, useCredential } from "./http.js";

const randomId = () => crypto.getRandomValues(new BigUint64Array(2)).reduce((id, n) => id + n.toString(36), "");

// A token comes in the fragment, which is never sent to a server or written to its logs.
const givenToken = new URLSearchParams(location.hash.slice(1)).get("token");
if (givenToken) {
  useCredential(givenToken);
  history.replaceState(null, "", location.pathname + location.search);
}

function readerOfToken() {
  try {
    return JSON.parse(atob(credential().split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).sub;
  } catch {
    return null;
  }
}

const readerId = () => readerOfToken() || new URLSearchParams(location.search).get("reader") || (localStorage.reader ??= `web-${randomId()}`);
const own = (rest) => path`v1/readers/${readerId()}` + rest;

export const status = () => get("v1/status");
export const feed = (cursor) => get(own(path`/feed?cursor=${cursor}`));
export const profile = () => get(own("/profile"));
export const mutes = () => get(own("/mutes"));
export const follows = () => get(own("/follows"));
export const exported = () => get(own("/export"));
export const article = (id) => get(path`v1/articles/${id}`);
export const related = (id) => get(path`v1/articles/${id}/related?limit=5`);
export const story = (id) => get(path`v1/stories/${id}`);
export const narrative = (id) => get(path`v1/narratives/${id}?reader_id=${readerId()}`);
export const stateInterests = (interests) => request("PUT", own("/interests"), { interests });
export const setMutes = (muted) => request("PUT", own("/mutes"), muted);
export const follow = (storyId, on) => request(on ? "PUT" : "DELETE", own(path`/follows/${storyId}`));
export const erase = () => request("DELETE", own(""));
export const report = (event) => request("POST", "v1/events", [{ id: randomId(), reader_id: readerId(), ...event }]);

// Resolves once connected. EventSource cannot send a credential, so this reads the stream itself.
export function listen(onEvent) {
  let lastId;
  let isFirstTry = true;
  async function read(connected) {
    const reply = await request("GET", own("/stream"), null, lastId ? { "Last-Event-ID": lastId } : {});
    const chunks = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    connected();
    // With no place to resume from, whatever happened since the first try is lost.
    if (!lastId && !isFirstTry) onEvent({ type: "newsweave.resync" });
    for (let rest = "", chunk; !(chunk = await chunks.read()).done; ) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      for (const line of lines) {
        if (line.startsWith("id: ")) lastId = line.slice(4);
        if (line.startsWith("data: ")) onEvent(JSON.parse(line.slice(6)));
      }
    }
  }
  return new Promise(async (connected) => {
    while (true) {
      await read(connected).catch(connected);
      isFirstTry = false;
      await new Promise((wake) => setTimeout(wake, 2000));
    }
  });
}
