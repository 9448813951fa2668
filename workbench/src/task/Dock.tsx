import { AcceptPlan } from "./AcceptPlan";
import { RequestCard } from "./RequestCard";
import { Steering } from "./Steering";
import { Stopped } from "./Stopped";
import { Tuning } from "./Tuning";
import { hasPlanned, type View } from "./view";

interface Props {
  view: View;
  readOnly: boolean;
  steering: boolean;
  onSent: () => void;
}

/** The foot of the page: what the task waits for, and the box to talk to it. */
export function Dock({ view, readOnly, steering, onSent }: Props) {
  const { task } = view;
  return (
    <div className="mx-auto w-full max-w-208 shrink-0 px-3 sm:px-6">
      <div aria-live="polite" className="relative flex max-h-[45dvh] flex-col gap-2 overflow-y-auto not-empty:mb-2">
        {task.pending?.map((request) => (
          <RequestCard key={request.id} id={task.id} request={request} readOnly={readOnly} />
        ))}
        {!readOnly && hasPlanned(view) && <AcceptPlan id={task.id} />}
        <Stopped task={task} readOnly={readOnly} />
      </div>
      {!readOnly && (
        <div hidden={!steering} className="pb-1.5">
          <Steering task={task} onSent={onSent} />
          <Tuning task={task} />
        </div>
      )}
    </div>
  );
}
