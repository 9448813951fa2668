import { CopyButton, Field, Input } from "@/ui";
import { words } from "../messages";

const local = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/;

/** A credential, the one time that it is shown. */
export function Revealed({ label, hint = words.once, value }: { label: string; hint?: string; value?: string }) {
  return (
    <div className="flex items-start gap-1">
      <Field label={label} hint={local.test(value ?? "") ? `${hint} ${words.local}` : hint} className="flex-1">
        <Input readOnly autoFocus value={value} className="font-mono" onFocus={({ target }) => target.select()} />
      </Field>
      <CopyButton text={value ?? ""} className="mt-7" />
    </div>
  );
}
