import { useCallback, useEffect, useRef, useState, type RefObject } from "react";
import { socketTo, type Schemas } from "@/api/client";
import { toast } from "@/ui";
import type { Input } from "./input";
import { t, type Surface } from "./messages";

interface State {
  live?: boolean;
  title?: string;
  control?: boolean;
  /** Control has been asked for or offered back, and the server has not answered. */
  busy?: boolean;
  /** Why that was refused. */
  error?: string;
  /** Why there is no connection. */
  lost?: string;
}

type Wish = { control: "take" } | { control: "give"; keep?: string };

/** Draws frames in their order. Of those that come while one is decoded, it keeps the latest. */
function painter(canvas: RefObject<HTMLCanvasElement | null>) {
  let next: Blob | undefined;
  let painting = Promise.resolve();
  async function paint() {
    const frame = next;
    next = undefined;
    const bitmap = frame && (await createImageBitmap(frame).catch(() => undefined));
    if (!bitmap || !canvas.current) return;
    Object.assign(canvas.current, { width: bitmap.width, height: bitmap.height }).getContext("2d")?.drawImage(bitmap, 0, 0);
    bitmap.close();
  }
  return (frame: Blob) => {
    next = frame;
    painting = painting.then(paint);
  };
}

/** Shows a task's screen on a canvas. Control ends with the connection, and is not taken again unasked. */
export function useScreen(id: string, surface: Surface, canvas: RefObject<HTMLCanvasElement | null>) {
  const [state, setState] = useState<State>({});
  const socket = useRef<WebSocket>(undefined);
  /** Input waits for no answer, so none is sent behind a wish that may end control. */
  const wished = useRef<Wish>(undefined);

  useEffect(() => {
    const paint = painter(canvas);
    let failures = 0;
    let retry: number | undefined;
    function connect() {
      let lost = t.live.lost;
      const opened = (socket.current = socketTo(`/tasks/${id}/screen?surface=${surface}`));
      opened.onmessage = ({ data }: MessageEvent<Blob | string>) => {
        if (typeof data !== "string") return paint(data);
        const { problem, ...news } = JSON.parse(data) as State & { problem?: Schemas["Problem"] };
        if (problem) return (lost = problem.detail);
        if (news.error && !wished.current) return toast.error(news.error, { id: "screen" });
        failures = 0;
        if (news.error || news.control === (wished.current?.control === "take")) wished.current = undefined;
        const busy = !!wished.current;
        setState((was) => ({ ...was, ...news, busy, lost: undefined }));
      };
      opened.onclose = () => {
        wished.current = undefined;
        setState({ lost });
        retry = window.setTimeout(connect, Math.min(500 * 2 ** failures++, 10_000));
      };
    }
    connect();
    return () => {
      clearTimeout(retry);
      Object.assign(socket.current!, { onmessage: null, onclose: null }).close();
    };
  }, [id, surface, canvas]);

  const say = useCallback((message: Wish | { input: Input }) => {
    if (socket.current?.readyState === WebSocket.OPEN) socket.current.send(JSON.stringify(message));
  }, []);
  const send = useCallback((input: Input) => void (wished.current ?? say({ input })), [say]);
  function ask(wish: Wish) {
    setState((was) => ({ ...was, busy: true, error: undefined }));
    say((wished.current = wish));
  }
  return { ...state, send, ask };
}
