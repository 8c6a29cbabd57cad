// The HTTP API, for one reader.

const randomId = () => crypto.getRandomValues(new BigUint64Array(2)).reduce((id, n) => id + n.toString(36), "");

const readerId = new URLSearchParams(location.search).get("reader") || (localStorage.reader ??= `web-${randomId()}`);
const reader = `v1/readers/${encodeURIComponent(readerId)}`;

async function request(method, path, body, headers = {}) {
  if (sessionStorage.key) headers.Authorization = `Bearer ${sessionStorage.key}`;
  if (body) headers["Content-Type"] = "application/json";
  const reply = await fetch(path, { method, headers, body: body && JSON.stringify(body) });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({ detail: reply.statusText }));
  throw Object.assign(new Error(problem.detail), { status: reply.status });
}

const get = async (path) => (await request("GET", path)).json();

export const useKey = (key) => (sessionStorage.key = key);
export const status = () => get("v1/status");
export const feed = (cursor) => get(`${reader}/feed?${new URLSearchParams({ cursor })}`);
export const profile = () => get(`${reader}/profile`);
export const article = (id) => get(`v1/articles/${encodeURIComponent(id)}`);
export const related = (id) => get(`v1/articles/${encodeURIComponent(id)}/related?limit=5`);
export const stateInterests = (interests) => request("PUT", `${reader}/interests`, { interests });
export const erase = () => request("DELETE", reader);
export const report = (event) => request("POST", "v1/events", [{ id: randomId(), reader_id: readerId, ...event }]);

// Resolves once connected. EventSource cannot send a key, so this reads the stream itself.
export function listen(onChange) {
  let lastId;
  async function read(connected) {
    const reply = await request("GET", `${reader}/stream`, null, lastId ? { "Last-Event-ID": lastId } : {});
    const chunks = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    connected();
    for (let rest = "", chunk; !(chunk = await chunks.read()).done; ) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      for (const line of lines) {
        if (line.startsWith("id: ")) lastId = line.slice(4);
        if (line.startsWith("data: ")) onChange(JSON.parse(line.slice(6)));
      }
    }
  }
  return new Promise(async (connected) => {
    while (true) {
      await read(connected).catch(connected);
      await new Promise((wake) => setTimeout(wake, 2000));
    }
  });
}
