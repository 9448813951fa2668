import type { Terminal } from "@xterm/xterm";
import { socketTo, type Schemas } from "@/api/client";
import { t } from "./messages";

/** A long paste is sent in pieces that the server takes. */
const piece = 1 << 16;

/** Joins a terminal to a new shell in a task's sandbox. It gives a function that hangs up. */
export function connect(terminal: Terminal, id: string, onEnd: (why: string) => void) {
  const socket = socketTo(`/tasks/${id}/terminal`);
  socket.binaryType = "arraybuffer";
  const early: (string | BufferSource)[] = []; // what is typed while it connects
  const send = (message: string | BufferSource) =>
    socket.readyState === WebSocket.CONNECTING ? early.push(message) : socket.send(message);
  const type = (bytes: Uint8Array<ArrayBuffer>) => {
    for (let at = 0; at < bytes.length; at += piece) send(bytes.subarray(at, at + piece));
  };
  send(JSON.stringify({ size: { rows: terminal.rows, cols: terminal.cols }, term: "xterm-256color" }));
  terminal.onResize(({ rows, cols }) => send(JSON.stringify({ size: { rows, cols } })));
  terminal.onData((text) => type(new TextEncoder().encode(text)));
  terminal.onBinary((text) => type(Uint8Array.from(text, (c) => c.charCodeAt(0))));

  let why = t.terminal.lost;
  socket.onopen = () => early.splice(0).forEach(send);
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
    if (typeof data !== "string") return terminal.write(new Uint8Array(data, 1)); // the first byte names the stream
    const { exit = 0, problem } = JSON.parse(data) as { exit?: number; problem?: Schemas["Problem"] };
    why = problem?.detail ?? t.terminal.exited(exit);
  };
  socket.onclose = () => {
    terminal.options.disableStdin = true;
    onEnd(why);
  };
  return () => {
    socket.onclose = null;
    socket.close();
  };
}
