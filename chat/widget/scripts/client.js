// Talking to the server.

import { options } from "./options.js";

// The server sends heartbeats between steps, so this much silence means that the connection is dead.
const SILENCE_MS = 60_000;

/** `code` is a key of `say.errors`, or one of the server's own. */
export class Failure extends Error {
  constructor(code, { detail = "", retryAt = 0, cause } = {}) {
    super(code, { cause });
    Object.assign(this, { code, detail, retryAt });
  }
}

async function refusal(response) {
  const isJson = response.headers.get("Content-Type")?.includes("json");
  // A proxy in front of a stopped server answers with a page of its own.
  const { error, message } = isJson ? await response.json() : { error: "unavailable" };
  const wait = Number(response.headers.get("Retry-After"));
  return new Failure(error, {
    detail: error === "invalid_request" ? message : "",
    retryAt: error === "rate_limit" && wait ? Date.now() + wait * 1000 : 0,
  });
}

/** To a script, a refused origin looks like a dead network, except that the script itself can still be had. */
async function whyUnanswered(signal) {
  const probe = fetch(new URL(`widget.js?probe=${Date.now()}`, options.server), { method: "HEAD", signal });
  if (
    !(await probe.then(
      ({ ok }) => ok,
      () => false,
    ))
  )
    return "unreachable";
  console.warn(
    `Ask AI: the server is up but refused this page. Is ${location.origin} in ASKAI_ALLOWED_ORIGINS?`,
  );
  return "origin_forbidden";
}

async function post(path, body, signal) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(new URL(path, options.server), { ...request, signal }).catch(async (cause) => {
    throw new Failure(await whyUnanswered(signal), { cause });
  });
  if (!response.ok) throw await refusal(response);
  return response;
}

async function* events(response, onBytes) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    onBytes();
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/(?:^|\n)event: ([^\n]*)\ndata: ([^\n]*)/) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}

/** Yields `[name, data]`: `start`, then each event up to `done` or `error`. Throws a `Failure` otherwise. */
export async function* askServer(body, controller) {
  let watchdog;
  const stayAlive = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => controller.abort(), SILENCE_MS);
  };
  try {
    stayAlive();
    const response = await post("api/chat", body, controller.signal);
    const { headers } = response;
    const remaining = JSON.parse(headers.get("X-Questions-Remaining"));
    yield ["start", { trace_id: headers.get("X-Trace-Id"), remaining }];
    for await (const event of events(response, stayAlive)) {
      yield event;
      if (["done", "error"].includes(event[0])) return;
    }
    throw new Failure("cut");
  } catch (cause) {
    throw cause instanceof Failure ? cause : new Failure("cut", { cause });
  } finally {
    clearTimeout(watchdog);
  }
}

export function postFeedback(traceId, rating, note) {
  const body = { trace_id: traceId, rating: rating || null, note };
  return post("api/feedback", body, AbortSignal.timeout(SILENCE_MS));
}
