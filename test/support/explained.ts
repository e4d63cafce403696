import type { Project } from "./harness.js";

export const PAIR = ["--engine", "ref", "--engine", "port"];

/** What `explain` gives, with the finding that its first fault starts from. */
export async function explained(project: Project, ...flags: string[]) {
  const { report, findings, ...rest } = await project.report("explain", ...flags);
  return { ...rest, report, root: findings[report.faults?.[0]?.findings[0] ?? -1] };
}
