import { foldPaths, valuesMatching } from "../../compare/fold-paths.js";
import { type Detector, explainAll, numbers, numbersAt } from "./evidence.js";

/**
 * Any two numbers of opposite sign are some modulus apart. So the field must have stepped down past zero, where one
 * side wrapped round to the top, and the two must stay that modulus apart, with all like fields below it.
 */
export const signedRemainder: Detector = ({ differences, before, following = [], ...views }) =>
  explainAll(differences, (difference) => {
    const [pair, was] = [numbers(difference), numbersAt(before, difference.path)?.[0]];
    if (!pair || was === undefined) return undefined;
    const [low, high] = [Math.min(...pair), Math.max(...pair)];
    const modulus = Math.round(high - low);
    const isMultiple = (gap: number): boolean => Math.abs(gap / modulus - Math.round(gap / modulus)) < 1e-9;
    if (low >= 0 || high <= 0 || was < 0 || modulus < 3 || !isMultiple(high - low)) return undefined;
    const wrapping = pair[0] === high ? views.expected : views.actual;
    const alike = valuesMatching(wrapping, foldPaths([difference.path])[0] ?? []);
    const holds =
      was - low < high - was &&
      alike.every((value) => typeof value !== "number" || (value >= 0 && value < modulus)) &&
      following
        .map((later) => numbersAt(later, difference.path))
        .every((next) => !next || isMultiple(next[0] - next[1]));
    return holds
      ? `${pair[0]} against ${pair[1]} is a remainder of ${modulus} that keeps its sign on one side`
      : undefined;
  });
