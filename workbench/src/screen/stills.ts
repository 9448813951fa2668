import type { Schemas } from "@/api/client";

export type Receipt = Schemas["ActionReceipt"];

/** One picture of a replay. */
export interface Still {
  receipt: Receipt;
  /** The receipt's place in the list. */
  index: number;
  moment: "target" | "after" | "late" | "before" | "none";
  picture?: Schemas["Image"];
}

/**
 * Gives each action its target, on the picture before it, and then its own picture. No target is marked on a picture
 * that is known to show something else: one from after the action, or from before an unpictured action or a takeover.
 */
export function stillsOf(receipts: Receipt[], takeovers: { seq: number; surface: string }[]): Still[] {
  const seen = new Map<string, Receipt>();
  return receipts.flatMap((receipt, index) => {
    const { seq, surface, picture, late, outcome, kind } = receipt;
    const last = seen.get(surface);
    const touched = last && takeovers.some((taken) => taken.surface === surface && last.seq < taken.seq && taken.seq < seq);
    const before = last?.late || touched ? undefined : last?.picture;
    if (picture || (outcome !== "refused" && kind !== "look")) seen.set(surface, receipt);

    const stills: Still[] = [];
    if (before && (receipt.box ?? receipt.point)) stills.push({ receipt, index, moment: "target", picture: before });
    if (picture) stills.push({ receipt, index, moment: late ? "late" : "after", picture });
    return stills.length > 0 ? stills : [{ receipt, index, moment: before ? "before" : "none", picture: before }];
  });
}
