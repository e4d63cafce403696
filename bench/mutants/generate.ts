import { createHash } from "node:crypto";
import { mask } from "./mask.js";
import { OPERATORS, type Operator } from "./operators.js";
import { SUBJECTS, type SubjectName } from "./subjects.js";

/** Names a mutant without a line number, so that it survives edits elsewhere in its file. */
export interface Mutant {
  subject: SubjectName;
  /** Relative to the suite. */
  file: string;
  /** The sound line, trimmed. For foreign code, its hash. */
  text: string;
  /** Which of the file's lines with that text, from 0. */
  occurrence: number;
  operator: Operator;
  /** Which of the operator's results for that line, from 0. */
  variant: number;
}

export interface Candidate {
  mutant: Mutant;
  line: number;
  sound: string;
  faulty: string;
}

export const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

export function keyOf({ subject, file, text, occurrence, operator, variant }: Mutant): string {
  return JSON.stringify([subject, file, text, occurrence, operator, variant]);
}

/** Every mutant of one file. */
export function generate(subject: SubjectName, file: string, source: string): Candidate[] {
  const codes = mask(file, source).split("\n");
  const seen = new Map<string, number>();
  return source.split("\n").flatMap((sound, index) => {
    const text = SUBJECTS[subject].foreign ? sha256(sound.trim()).slice(0, 12) : sound.trim();
    const occurrence = seen.get(text) ?? 0;
    seen.set(text, occurrence + 1);
    const line = { file, text: sound, code: codes[index] ?? "", before: codes[index - 1] ?? "" };
    return (Object.keys(OPERATORS) as Operator[]).flatMap((operator) =>
      OPERATORS[operator](line)
        .filter((faulty) => faulty !== sound)
        .map((faulty, variant) => {
          return { mutant: { subject, file, text, occurrence, operator, variant }, line: index + 1, sound, faulty };
        }),
    );
  });
}
