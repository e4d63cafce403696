import { toPointer } from "../../json/pointer.js";
import type { FieldDifference } from "../../model/finding.js";
import { type Detector, explainAll } from "./evidence.js";

const isFlag = (value: unknown): boolean => typeof value === "boolean" || value === 0 || value === 1;

/** Flags that flip opposite ways are no sign of a swap by themselves. */
const isTelling = ({ expected, actual }: FieldDifference): boolean => !isFlag(expected) || !isFlag(actual);

export const swapped: Detector = ({ differences }) => {
  if (!differences.some(isTelling)) return undefined;
  return explainAll(differences, ({ path, expected, actual }) => {
    if (expected === undefined || actual === undefined) return undefined;
    const partner = differences.find((other) => other.expected === actual && other.actual === expected);
    return partner && `${toPointer(path)} and ${toPointer(partner.path)} hold each other's values`;
  });
};
