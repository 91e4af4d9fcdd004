// The daily limit on questions, which starts again with each UTC day.

import { after } from "./thread.js";

const today = () => new Date().toISOString().slice(0, 10);

/** `remaining` is null where there is no limit, or the count is not known. */
export function recounted(quota, remaining) {
  const day = remaining === null ? "" : today();
  return { remaining: remaining ?? 0, day, changedAt: after(quota.changedAt) };
}

export const questionsLeft = ({ remaining, day }) => (day === today() ? remaining : null);

/** Until a turn that was over the limit can be asked again. */
export const minutesToWait = ({ error }) => Math.max(0, Math.ceil((error.retryAt - Date.now()) / 60_000));
