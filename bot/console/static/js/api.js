// The JSON routes.

/** The server answered, and said no. A network failure is a plain TypeError. */
export class Problem extends Error {
  constructor(status, { error, markup }) {
    super(error ?? `The server answered with status ${status}.`);
    Object.assign(this, { status, markup });
  }
}

export function address(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return given.toString() ? `${path}?${given}` : path;
}

export function get(path, query, signal) {
  return request(address(path, query), { signal });
}

export function post(path, body = {}, signal) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body), signal });
}

const MOST_FILE_BYTES = 10_000_000;

/** A file as /api/say takes it. Throws a Problem. */
export async function encoded(file) {
  const refusal = (why) => new Problem(400, { error: `${file.name} ${why}.` });
  if (file.size > MOST_FILE_BYTES) throw refusal(`is larger than ${MOST_FILE_BYTES / 1e6} MB`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, file: reader.result.split(",").at(-1) });
    reader.onerror = () => reject(refusal("cannot be read"));
    reader.readAsDataURL(new Blob([file]));
  });
}

export function explain(error) {
  return error instanceof Problem ? error.message : "Circle cannot be reached. Is it still running?";
}

async function request(url, options) {
  const response = await fetch(url, options);
  if (response.ok) return response.json();
  throw new Problem(response.status, await response.json().catch(() => ({})));
}
