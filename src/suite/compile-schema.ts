import { Ajv2020, type AnySchema, type Format } from "ajv/dist/2020.js";
import type { Json } from "../json/json.js";
import { withNearestNumbers } from "../json/wide-integer.js";
import { HarnessError } from "../model/harness-error.js";
import { type Violation, violations } from "../model/schema-errors.js";
import { patternOf } from "./library-schemas.js";

/** How a value breaks a schema. `subject` names the value as a whole. */
export type SchemaCheck = (value: Json, subject: string) => Violation[];

/** Compiles users' JSON Schemas. Import it only when there is one: ajv is slow to load. */
export class SchemaCompiler {
  readonly #ajv: Ajv2020;
  #warn: (message: string) => void = () => {};

  /** A `format` is only a note, unless it is one of `formats`. */
  constructor(formats?: Record<string, Format>) {
    const ignore = (): void => {};
    this.#ajv = new Ajv2020({
      $data: true,
      allErrors: true,
      verbose: true,
      ownProperties: true,
      strict: false,
      strictSchema: "log",
      validateFormats: formats !== undefined,
      formats,
      // Compiling already refuses a keyword of the wrong type, at a fraction of the meta-schema's cost.
      validateSchema: false,
      meta: false,
      addUsedSchema: false,
      multipleOfPrecision: 9,
      code: { optimize: false, regExp: Object.assign((source: string) => patternOf(source), { code: "" }) },
      logger: {
        log: ignore,
        error: ignore,
        warn: (message) => this.#warn(String(message).replace("strict mode: ", "")),
      },
    });
  }

  /** Makes a document's parts available as `<key>#/pointer`. */
  add(key: string, document: Json, sections: string[]): void {
    this.#ajv.addVocabulary(sections);
    this.#ajv.addSchema(document as AnySchema, key);
  }

  /** Compiles a schema, or the part of an added document that a string refers to. Throws where it is no schema. */
  compile(schema: Json, place: () => string, warn: (message: string) => void): SchemaCheck {
    this.#warn = warn;
    const validate = typeof schema === "string" ? this.#ajv.getSchema(schema) : this.#ajv.compile(schema as AnySchema);
    if (!validate) throw new Error("it cannot be resolved");
    // Its answer would be a promise, which reads as "valid".
    if ("$async" in validate) throw new Error('"$async" is not supported. Remove it');
    return (value, subject) => {
      try {
        return validate(value) || validate(withNearestNumbers(value)) ? [] : violations(validate.errors, subject);
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        throw new HarnessError(
          `${place()}: this schema refers to itself without end. Put the "$ref" that leads back below "properties" or "items".`,
        );
      }
    };
  }
}
