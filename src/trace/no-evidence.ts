import { HarnessError } from "../model/harness-error.js";

/** Why one kind of evidence cannot be had, and what would mend that. */
export class NoEvidence extends Error {}

export type Gathered<T> = { found: T; lack?: undefined } | { found?: undefined; lack: string };

/** Evidence that cannot be had is no reason to go without the rest. */
export async function gather<T>(work: () => Promise<T>): Promise<Gathered<T>> {
  try {
    return { found: await work() };
  } catch (error) {
    if (error instanceof NoEvidence || error instanceof HarnessError) return { lack: error.message };
    throw error;
  }
}
