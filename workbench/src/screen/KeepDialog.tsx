import { useState } from "react";
import { Confirm, Field, Input } from "@/ui";
import { t } from "./messages";

interface Props {
  busy?: boolean;
  error?: string;
  onKeep: (name: string) => void;
  onClose: () => void;
}

export function KeepDialog({ busy, error, onKeep, onClose }: Props) {
  const [name, setName] = useState("");
  return (
    <Confirm
      title={t.keep.title}
      description={t.keep.what}
      action={t.keep.action}
      busy={busy}
      onConfirm={() => onKeep(name.trim())}
      onClose={onClose}
    >
      <Field label={t.keep.name} hint={t.keep.hint} error={error}>
        <Input
          required
          pattern=".*\S.*"
          maxLength={64}
          autoCapitalize="none"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
      </Field>
    </Confirm>
  );
}
