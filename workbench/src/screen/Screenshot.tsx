import { ImageOff } from "lucide-react";
import { useState } from "react";
import { prefix, type Schemas } from "@/api/client";
import { t } from "./messages";

interface Props {
  id: string;
  picture: Schemas["Image"];
  alt: string;
  className?: string;
}

export function Screenshot({ id, picture: { blob }, alt, className }: Props) {
  const [missing, setMissing] = useState<string>();
  if (missing === blob) return <ImageOff role="img" aria-label={t.picture.missing} className="m-3 text-faint" />;
  return <img src={`${prefix}/tasks/${id}/screenshots/${blob}`} alt={alt} className={className} onError={() => setMissing(blob)} />;
}
