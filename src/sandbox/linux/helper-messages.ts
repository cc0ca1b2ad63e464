// What the window and a session's helper send each other. The helper is the one process of Countersign's that is in
// the session's network: it opens sockets there, and hands them over.

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** `listen` is answered with a `Listening`, and its server if that worked. `connect` comes with the socket to join. */
export type HelperRequest =
  | (Address & { readonly type: 'listen'; readonly id: number })
  | (Address & { readonly type: 'connect' })
  | { readonly type: 'kill'; readonly argument: string }
  | { readonly type: 'killOne'; readonly pid: number };

export interface Listening {
  readonly id: number;
}
