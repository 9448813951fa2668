import { Toaster as Sonner } from "sonner";
import { t } from "./messages";

const classNames = {
  toast: "flex w-full items-start gap-2 rounded-xl border bg-raised px-3.5 py-3 font-sans text-sm wrap-anywhere shadow-float",
  error: "text-bad",
  description: "text-muted",
  actionButton: "ml-auto shrink-0 font-medium text-ink underline",
};

// Sonner slides from its wide place to its narrow one, and so hangs over the edge when a phone is turned.
export function Toaster() {
  return (
    <Sonner
      className="transition-none!"
      position="top-center"
      duration={6000}
      containerAriaLabel={t.notices}
      toastOptions={{ unstyled: true, classNames }}
    />
  );
}
