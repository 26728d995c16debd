// Requests to the server, each signed with the account's key as an SDK would.

export class ServerError extends Error {
  /**
   * @param {number} status It is 0 if there was no answer.
   * @param {Fault} fault
   */
  constructor(status, fault) {
    super(fault.message);
    this.status = status;
    this.fault = fault;
  }
}

/** Gets the event "lost" for a request that has no answer. */
export const connection = new EventTarget();

/** @type {CryptoKey | undefined} */
let signingKey;

/** @param {string} base64 */
export async function useKey(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  signingKey = await crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
}

/**
 * @param {string} method
 * @param {string[]} steps Types and names in turn, such as ["dbs", "shop", "colls"].
 */
async function signature(method, steps) {
  if (!signingKey) throw new ServerError(401, { message: "there is no key yet" });
  const isFeed = steps.length % 2 === 1;
  const date = new Date().toUTCString();
  const link = (isFeed ? steps.slice(0, -1) : steps).join("/");
  const text = `${method.toLowerCase()}\n${steps.at(isFeed ? -1 : -2)}\n${link}\n${date.toLowerCase()}\n\n`;
  const digest = new Uint8Array(await crypto.subtle.sign("HMAC", signingKey, new TextEncoder().encode(text)));
  const authorization = encodeURIComponent(`type=master&ver=1.0&sig=${btoa(String.fromCharCode(...digest))}`);
  return { authorization, "x-ms-date": date };
}

/**
 * @param {string} address
 * @param {RequestInit} [request]
 */
async function send(address, request) {
  let response;
  let answer;
  try {
    response = await fetch(address, request);
    answer = JSON.parse((await response.text()) || "{}");
  } catch {
    connection.dispatchEvent(new Event("lost"));
    throw new ServerError(0, { message: "the server does not answer" });
  }
  if (!response.ok) throw new ServerError(response.status, answer);
  return answer;
}

/**
 * The emulator's key if the server has that, and null if it has one of its own.
 * @returns {Promise<string | null>}
 */
export async function publishedKey() {
  return (await send("published-key")).key;
}

/**
 * Reports the connection as lost unless the server answers in time.
 * @param {number} milliseconds
 */
export function probe(milliseconds) {
  send("published-key", { signal: AbortSignal.timeout(milliseconds) }).catch(() => {});
}

/**
 * Calls an endpoint of the explorer.
 * @template {keyof Endpoints} Name
 * @param {Name} name
 * @param {Endpoints[Name][0]} given
 * @param {{payload?: Blob | string, headers?: Record<string, string>}} more
 * @returns {Promise<Endpoints[Name][1]>}
 */
export async function ask(name, given, { payload = "", headers } = {}) {
  const line = `${JSON.stringify(given)}\n`;
  const body = typeof payload === "string" ? line + payload : new Blob([line, await payload.arrayBuffer()]);
  const signed = await signature("POST", ["_explorer", "api", name]);
  return send(`api/${name}`, { method: "POST", headers: { ...headers, ...signed }, body });
}

/**
 * Calls the REST API.
 * @param {string} method
 * @param {string[]} steps
 * @param {unknown} [body]
 * @param {Record<string, string>} [headers]
 */
export async function rest(method, steps, body, headers) {
  // The browser would resolve a name such as `..`, so the whole path goes as one segment.
  return send(`rest/${encodeURIComponent(steps.map(encodeURIComponent).join("/"))}`, {
    method,
    headers: { ...headers, ...(await signature(method, steps)) },
    body: JSON.stringify(body),
  });
}

/** Work on the server that can be watched and cancelled. */
export class Job {
  name = crypto.randomUUID();
  isCancelled = false;

  cancel() {
    this.isCancelled = true;
    // If this is lost, so is the request that does the work, and that one reports it.
    ask("cancel", { job: this.name }).catch(() => {});
  }
}

/** Ends a task whose answer is no longer wanted. */
export class Superseded extends Error {}

/** Returns a function that awaits a request, and throws Superseded if it has been given another meanwhile. */
export function latestOnly() {
  let count = 0;
  /**
   * @template Answer
   * @param {Promise<Answer>} request
   */
  return (request) => {
    const own = ++count;
    return request.finally(() => {
      if (own !== count) throw new Superseded();
    });
  };
}
