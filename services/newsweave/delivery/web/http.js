// Requests to the API. The credential lasts only as long as the tab.

export const useCredential = (credential) => (sessionStorage.credential = credential);
export const credential = () => sessionStorage.credential ?? "";

// Escapes each value that is put into a path.
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export async function request(method, url, body, headers = {}) {
  if (credential()) headers.Authorization = `Bearer ${credential()}`;
  if (body) headers["Content-Type"] = "application/json";
  const reply = await fetch(url, { method, headers, body: body && JSON.stringify(body) });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({ detail: reply.statusText }));
  throw Object.assign(new Error(problem.detail), { status: reply.status });
}

export const get = async (url) => (await request("GET", url)).json();
