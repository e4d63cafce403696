import { WHOLE_SUITE } from "../model/finding.js";
import type { Draft } from "../model/report.js";
import type { Session } from "../play/session.js";

/** Ends the engines, and says what they did after their last reply. */
export async function lastWords(session: Session): Promise<Pick<Draft, "findings" | "warnings">> {
  await session.closeEngines();
  const late = [...session.usedPools].flatMap((pool) =>
    pool.takeLateFaults().map(({ fault, log }) => ({
      engine: pool.spec.name,
      message: `after its last reply, the engine ${fault.message}`,
      log,
      crashed: fault.kind === "crash",
    })),
  );
  return {
    findings: late.flatMap(({ crashed, engine, message, log }) =>
      crashed ? [] : { scenario: WHOLE_SUITE, engine, kind: "protocol", message, log },
    ),
    warnings: late.flatMap(({ crashed, engine, message }) =>
      crashed ? `${engine}: ${message}. --trace FILE shows its output.` : [],
    ),
  };
}
