import type { ReactNode } from 'react';

/** Disables every control inside it, for a field that is read-only. */
export function Lock({ isLocked, children }: { isLocked: boolean; children: ReactNode }) {
  if (!isLocked) return children;
  return (
    <fieldset className="lock" disabled title="Read-only">
      {children}
    </fieldset>
  );
}
