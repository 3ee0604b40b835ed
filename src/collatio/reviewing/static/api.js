// Talking to the server, and the app's own addresses.

const query = (values) =>
  new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== ""));

export const address = (path, values = {}) => `api/${path}?${query(values)}`;

export const link = (view, values = {}) => `#/${view}?${query(values)}`;

export async function request(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch {
    throw new Error("Collatio is not running. Start it again with: collatio review");
  }
  if (response.ok) return response;
  throw Object.assign(new Error(await response.text()), { status: response.status });
}

export const get = async (path, values) => (await request(address(path, values))).json();

export const send = (path, values, body) =>
  request(address(path, values), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

export const post = async (...what) => (await send(...what)).json();
