// Calls to the server, which keeps nothing: each one says all that it needs.

import { $ } from "./dom.js";

let token = "";

function askForToken() {
  if (!$("login").open) $("login").showModal();
  return new Promise((resolve, reject) => {
    const closed = () => ($("token").value ? resolve($("token").value) : reject(new Error("This server needs its token.")));
    $("login").addEventListener("close", closed, { once: true });
  });
}

export async function call(path, body) {
  const raw = body === undefined || body instanceof Blob;
  for (;;) {
    const response = await fetch(`v1/${path}`, {
      method: body === undefined ? "GET" : "POST",
      headers: { ...(token && { Authorization: `Bearer ${token}` }), ...(!raw && { "Content-Type": "application/json" }) },
      body: raw ? body : JSON.stringify(body),
    }).catch(() => {
      throw new Error("The server does not answer. Is zorse serve still running?");
    });
    if (response.ok) return response;
    if (response.status === 401) token = await askForToken();
    else if (response.status === 429) await new Promise((wake) => setTimeout(wake, 1000 * response.headers.get("Retry-After")));
    else throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  }
}

export const ask = async (path, body) => (await call(path, body)).json();

// A file that cannot be read gives no bytes, and the server then calls it unreadable.
export const base64 = (file) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.result ?? "");
    reader.readAsDataURL(file);
  });
