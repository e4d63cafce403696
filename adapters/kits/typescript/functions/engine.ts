// A starter library. Put your own functions in the table.
import { functionsEngine } from "./functions.js";
import { Refusal, serve } from "./kit.js";

function add(a: number, b: number): number {
  return a + b;
}

function words(text: string): string[] {
  if (text === "") throw new Error("there is no text");
  return text.split(" ");
}

await serve(functionsEngine({ add, words }, Refusal, { name: "functions-typescript" }));
