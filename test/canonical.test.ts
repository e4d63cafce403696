import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import canonicalize from "canonicalize";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeUtf8 } from "../src/json/decode-utf8.js";
import { canonicalJson, digest, type Json, parseJson } from "../src/json/index.js";
import { digestOf } from "../src/json/node-digest.js";
import { Project } from "./support/harness.js";

const { vectors, refused } = JSON.parse(readFileSync("protocol/digest-vectors.json", "utf8"));

const key = fc.oneof(
  fc.string({ unit: "binary", maxLength: 3 }),
  fc.constantFrom("9", "10", "01", "-1", "__proto__", "a", "b"),
);
const { value: json } = fc.letrec<{ value: Json }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.jsonValue({ maxDepth: 0, stringUnit: "binary" }) as fc.Arbitrary<Json>,
    fc.array(tie("value"), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie("value")), { maxLength: 5 }).map(Object.fromEntries),
  ),
}));

describe("digests", () => {
  test.each(vectors)("vector: $name", ({ input, canonical, digest: wanted }) => {
    expect(canonicalJson(parseJson(input))).toBe(canonical);
    expect(digest(parseJson(input))).toBe(wanted);
  });

  test("agree with an independent RFC 8785 library, and between the two SHA-256s", () => {
    const property = fc.property(json, (value) => {
      expect(canonicalJson(parseJson(JSON.stringify(value)))).toBe(canonicalize(value));
      expect(digestOf(value)).toBe(digest(value));
    });
    fc.assert(property, { seed: 8785, numRuns: 2000 });
  });

  test.each([[Number.NaN], [new Map()], [[undefined]], [1n]])(
    "a value that JSON would blur is refused: %s",
    (value) => {
      expect(() => canonicalJson({ value } as never)).toThrow("no canonical JSON");
    },
  );

  test("the browser export needs nothing of Node", () => {
    const bundle = buildSync({ entryPoints: ["dist/canonical.js"], bundle: true, globalName: "api", write: false });
    const code = `${bundle.outputFiles[0]?.text}; api.digest(api.parseJson("[]"))`;
    expect(runInNewContext(code, { TextEncoder, TextDecoder })).toBe("4f53cda18c2baa0c");
  });

  test("`hash` prints the canonical text and the digest", async () => {
    const project = new Project({ "v.json": `\ufeff${vectors[1].input}\r\n`, "bad.json": '{\n "a": NaN}' });
    expect((await project.ok("hash", "v.json")).stdout).toBe(`${vectors[1].canonical}\n${vectors[1].digest}\n`);
    expect(await project.harness("hash", "bad.json")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("bad.json:2:7: NaN"),
    });
  });
});

describe("strict parsing", () => {
  test.each(refused)("refuses $name, with its path", ({ input, path }) => {
    expect(() => parseJson(input)).toThrow(expect.objectContaining({ path }));
  });

  test("is not misled by colons, quotes and brackets in strings", () => {
    const value = { 'a":': `\\":${"[".repeat(600)}`, b: 1e300, c: 2 ** 60 };
    expect(parseJson(JSON.stringify(value))).toEqual(value);
  });

  test("allows 500 levels and no more", () => {
    const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
    expect(canonicalJson(parseJson(nested(500)))).toBe(nested(500));
    expect(() => parseJson(nested(501))).toThrow("500 levels");
  });

  test("names the path of invalid UTF-8", () => {
    const bytes = Buffer.concat([Buffer.from('{"ok":"\ufffd","bad":["x'), Buffer.from([0xff]), Buffer.from('"]}')]);
    expect(() => decodeUtf8(bytes)).toThrow("invalid UTF-8 at /bad/0");
  });
});
