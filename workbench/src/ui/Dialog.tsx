import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { useState, type ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { t } from "./messages";

interface Props {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  wide?: boolean | "full";
  children?: ReactNode;
}

/** Is open for as long as it is rendered. */
export function Dialog({ title, description, onClose, wide, children }: Props) {
  const [opener] = useState(document.activeElement);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 grid grid-cols-1 items-start justify-items-center overflow-y-auto bg-scrim p-4 sm:pt-[12vh]">
          <Primitive.Content
            {...(!description && { "aria-describedby": undefined })}
            onEscapeKeyDown={(key) => key.isComposing && key.preventDefault()}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            className={clsx(
              "relative w-full animate-appear rounded-2xl border bg-raised p-5 shadow-float outline-none",
              wide === "full" ? "max-w-6xl" : wide ? "max-w-2xl" : "max-w-md",
            )}
          >
            <Primitive.Title className="pr-8 text-lg font-semibold wrap-anywhere">{title}</Primitive.Title>
            {description && <Primitive.Description className="mt-1 text-sm wrap-anywhere text-muted">{description}</Primitive.Description>}
            <div className="mt-4">{children}</div>
            <IconButton icon={X} label={t.close} size="sm" className="absolute top-4 right-4" onClick={onClose} />
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

interface ConfirmProps extends Props {
  /** The label of the button that says yes. */
  action: string;
  onConfirm: () => void;
  danger?: boolean;
  busy?: boolean;
}

/** A dialog that is a form: its children may be fields. */
export function Confirm({ action, onConfirm, danger, busy, children, ...dialog }: ConfirmProps) {
  return (
    <Dialog {...dialog}>
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation(); // React would hand it to a form around the portal
          onConfirm();
        }}
      >
        {children}
        <div className="flex flex-wrap justify-end gap-2 pt-1">
          <Button onClick={dialog.onClose}>{t.cancel}</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={busy}>
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
