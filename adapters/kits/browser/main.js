// Draws the game, and plays it for a person. To play, serve this folder, as with `python3 -m http.server -b 127.0.0.1`.
import { Barrel } from "./engine.js";
import { Refusal, record, serve } from "./kit.js";

const STEP_SECONDS = 0.25;
const element = (selector) => document.querySelector(selector);
const engine = new Barrel();

function draw() {
  const { water, coins } = engine.state;
  const pen = element("canvas").getContext("2d");
  const { width, height } = pen.canvas;
  pen.clearRect(0, 0, width, height);
  pen.fillStyle = "steelblue";
  pen.fillRect(0, height, width, -8 * water);
  element("#score").textContent = `${water.toFixed(1)} litres, ${coins} coins`;
}

// The harness takes the page's picture once this has drawn it.
engine.screenshot = draw;

// Under the harness this never returns, so no clock or click disturbs a scenario. For a person it returns at once.
await serve(engine);

const game = record(engine, "play.jsonl");

function show() {
  const { events } = game.checkpoint().views;
  if (events.length > 0) element("#news").textContent = events.join(", ");
  draw();
}

function act(op, args) {
  try {
    game.command(op, args);
    show();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    element("#news").textContent = error.message;
  }
}

game.newGame({ seed: Math.floor(Math.random() * 2 ** 32) });
show();
element("#sell").onclick = () => act("sell", { litres: 1 });
element("#roll").onclick = () => act("roll", {});
element("#download").onclick = () => game.download();
setInterval(() => {
  game.tick(STEP_SECONDS);
  show();
}, STEP_SECONDS * 1000);
