import { useState } from "react";
import type { Schemas } from "@/api/client";
import { Dialog } from "@/ui";
import { t } from "./messages";
import { Screenshot } from "./Screenshot";

/** What an approval would let the agent act on. */
export function TargetPicture(props: { id: string; picture: Schemas["Image"] }) {
  const [large, setLarge] = useState(false);
  return (
    <>
      <button
        type="button"
        title={t.picture.enlarge}
        className="shrink-0 cursor-zoom-in! self-start overflow-clip rounded-lg border border-line-strong"
        onClick={() => setLarge(true)}
      >
        <Screenshot {...props} alt={t.picture.target} className="max-h-28 sm:max-h-44 sm:max-w-80" />
      </button>
      {large && (
        <Dialog wide="full" title={t.picture.title} onClose={() => setLarge(false)}>
          <Screenshot {...props} alt={t.picture.target} className="mx-auto max-h-[70dvh] rounded-lg border" />
        </Dialog>
      )}
    </>
  );
}
