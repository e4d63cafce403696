// After the prompt that follows "last", it goes on: it prints its second argument, and exits if there is a third.
// The first says how it waits meanwhile: "sleep", "timer", or "poll", which has a timer at every prompt.
import { print, sleep } from "./io.js";

const [how, text, code] = process.argv.slice(2);
function goOn() {
  print(text);
  if (code) process.exit(Number(code));
}

if (how === "poll") setInterval(() => {}, 20);
process.stdin.setEncoding("utf8").on("data", (line) => {
  print("Done.\n> ");
  if (line !== "last\n" || text === undefined) return;
  if (how !== "sleep") setTimeout(goOn, how === "poll" ? 1000 : 200);
  else {
    sleep(600);
    goOn();
  }
});
print("> ");
