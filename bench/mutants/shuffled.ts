import { type Candidate, generate, keyOf, sha256 } from "./generate.js";
import { SUBJECTS, type SubjectName } from "./subjects.js";

const SEED = 1;

/** In the order of a seeded hash, so that an edit to one line leaves the other candidates in their order. */
export function shuffled(subject: SubjectName): Candidate[] {
  return [...SUBJECTS[subject].sources()]
    .flatMap(([file, source]) => generate(subject, file, source))
    .map((candidate) => ({ candidate, order: sha256(`${SEED} ${keyOf(candidate.mutant)}`) }))
    .sort((a, b) => (a.order < b.order ? -1 : 1))
    .map(({ candidate }) => candidate);
}
