import { HttpError } from "react-admin";
import type { ErrorBody } from "./types.ts";

/** The page is at `_lookalike/console/` under this, wherever a reverse proxy has put it. */
export const SIDECAR = new URL("../../", window.location.href);

export interface Call {
  method?: "GET" | "POST" | "PUT" | "DELETE";
  /** A file goes as it is, anything else as JSON. */
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Throws an `HttpError` with the reason that the sidecar or the cluster gave. */
export async function send(path: string, { body, headers, ...call }: Call): Promise<Response> {
  // A URL resolves `..` however it is escaped, and the request would reach another route.
  const dots = /^(?:[^?]*\/)?(\.\.?)(?:[/?]|$)/.exec(path)?.[1];
  if (dots) throw new HttpError(`"${dots}" cannot be a name or an id`, 400);
  const response = await fetch(new URL(path, SIDECAR), {
    method: body ? "POST" : "GET",
    ...call,
    headers: { "Content-Type": "application/json", ...headers },
    body: body instanceof Blob ? body : JSON.stringify(body),
    // Or a cluster's 401 would open the browser's own password box.
    credentials: "omit",
  }).catch((error) => {
    throw call.signal?.aborted ? error : new HttpError("The sidecar cannot be reached", 0);
  });
  if (response.ok) return response;
  const { error }: Partial<ErrorBody> = await response.json().catch(() => ({}));
  const reason = error?.root_cause?.[0]?.reason ?? error?.reason;
  throw new HttpError(reason ?? `The sidecar answered ${response.status}`, response.status, error);
}

export const dataUrlOf = (file: Blob): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
