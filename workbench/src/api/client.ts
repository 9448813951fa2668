import createClient from "openapi-fetch";
import { t } from "./messages";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type Task = Schemas["Task"];
export type TaskEvent = Schemas["Event"];

export const prefix = "/api/v1";

type Routes = { [P in keyof paths as P extends `${typeof prefix}${infer Rest}` ? Rest : never]: paths[P] };

/** The server's routes, without their prefix: `call(api.GET("/tasks/{id}", byID(id)))`. */
export const api = createClient<Routes>({ baseUrl: prefix });

const credential: Record<string, string> = {};

api.use({ onRequest: ({ request }) => Object.entries(credential).forEach((header) => request.headers.set(...header)) });

/** From now on, requests are made with a token, such as a share's, and not with the session. */
export function present(token: string) {
  credential.Authorization = `Bearer ${token}`;
}

export const byID = (id: string) => ({ params: { path: { id } } });

/** A request that failed. Its status is 0 if the server was not reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem?: Schemas["Problem"],
  ) {
    super(problem?.detail ?? (status ? t.answered(status) : t.unreachable));
  }
}

/** Gives the body of an answer, or throws an ApiError. */
export async function call<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await request.catch(() => Promise.reject(new ApiError(0)));
  if (response.ok) return data as T;
  const isProblem = typeof error === "object" && error !== null && "detail" in error; // a proxy's error is none
  throw new ApiError(response.status, isProblem ? (error as Schemas["Problem"]) : undefined);
}

export const problemOf = (error: unknown) => (error instanceof ApiError ? error.problem : undefined);

/** Reads an address that is not known beforehand. */
export async function open(url: string, init?: RequestInit & { headers?: Record<string, string> }) {
  const answer = async (response: Response) => ({
    data: response,
    response,
    error: response.ok || ((await response.json().catch(() => null)) as unknown),
  });
  return call(fetch(url, { ...init, headers: { ...credential, ...init?.headers } }).then(answer));
}

export const read = async <T>(url: string) => (await (await open(url)).json()) as T;

export const socketTo = (route: string) => new WebSocket(`${location.origin.replace(/^http/, "ws")}${prefix}${route}`);

/** Has the browser save what a route answers. */
export const download = (route: string, name: string) =>
  Object.assign(document.createElement("a"), { href: prefix + route, download: name }).click();

/** Sends a file as it is, as the body of a request. */
export const raw = (blob: Blob, type: string) => ({ body: blob as never, bodySerializer: () => blob, headers: { "Content-Type": type } });
