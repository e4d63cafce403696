import { expect, test } from "vitest";
import { compareCalls } from "../src/explain/compare-calls.js";
import { Influences } from "../src/explain/influences.js";
import { rankLines, relevanceOf } from "../src/explain/rank-lines.js";
import { type Counts, fileCounts } from "../src/trace/counts/counts.js";
import { linesOf } from "./support/sources.js";

/** A step that ran every line so many times. */
function stepOf(text: string, times: number, timesBefore = 0, path = "game.js") {
  const lines = linesOf(text, path);
  const countsOf = (amount: number) => {
    const counts: Counts = new Map();
    for (const { number } of lines) fileCounts(counts, path).lines.set(number, amount);
    return counts;
  };
  return { code: new Influences(lines), counts: countsOf(times), earlier: countsOf(timesBefore), isStart: false };
}

test("in engines that were written apart, calls differ only where both have made them alike before", () => {
  const functions = (...names: string[]) => names.map((name) => `function ${name}() {\n  work();\n}`).join("\n");
  const reference = functions("draw", "dig", "fill");
  const differing = (port: string, before: number) =>
    compareCalls(stepOf(reference, 1, before), stepOf(port, 2, before)).map((call) => call.function);
  const apart = functions("draw", "carve", "flood");
  expect([differing(apart, 0), differing(apart, 4), differing(reference, 0)]).toEqual([
    [],
    ["draw"],
    ["draw", "dig", "fill"],
  ]);
  // What both do as their process starts is no use in play.
  expect(compareCalls(stepOf(reference, 1, 4), { ...stepOf(apart, 2, 4), isStart: true })).toEqual([]);
});

test("the function that does the work comes before its wrapper, unless the wrapper has changed", () => {
  const work = Array.from({ length: 6 }, (_, i) => `  sum += tower.floors * ${i};`).join("\n");
  const { code, ...step } = stepOf(
    `function wrapper(tower) {\n  tower.rent = worker(tower) + 1;\n}\nfunction worker(tower) {\n  let sum = 0;\n${work}\n  return sum * 2;\n}`,
    1,
  );
  const symptoms = { differences: [{ path: "/state/rent", expected: 1, actual: 2 }], shown: [] };
  const spectrum = { steps: [{ ...step, symptoms }], agreeing: new Map(), agreeingSteps: 0, loop: new Map() };
  const first = (changedLine: number) =>
    rankLines({ ...spectrum, changed: ({ number }) => number === changedLine }, code)[0]?.line.header?.defines;
  expect([first(0), first(2)]).toEqual(["worker", "wrapper"]);
});

test("a field leads through a shorthand, a pattern and a branch's value to the end of a chain of calls", () => {
  const text = `fn admit(tower: &mut Tower) {
    let Some(lift) = nearest(tower) else {
        return;
    };
    tower.people.push(Person {
        lift,
    });
}
fn nearest(tower: &Tower) -> Option<usize> {
    if tower.is_open {
        (0..tower.count)
            .filter(reaches)
            .max_by_key(distance)
    } else {
        None
    }
}`;
  const { code, counts } = stepOf(text, 1, 0, "game.rs");
  const symptoms = { differences: [{ path: "/crowd/3/lift", expected: 0, actual: 1 }], shown: [] };
  const [, reach] = [...relevanceOf({ counts, symptoms }, code)].find(([line]) => /max_by_key/.test(line.text)) ?? [];
  expect(reach?.weight).toBeGreaterThan(0.5);
});

test("a function that already ran unequally in steps that agreed is only written differently", () => {
  const text = "function settle() {\n  work();\n}";
  const differing = (before: number) => compareCalls(stepOf(text, 1, 5), stepOf(text, 0, before)).length;
  expect([5, 4].map(differing)).toEqual([1, 0]);
});
