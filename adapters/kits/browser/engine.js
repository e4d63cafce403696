// A starter engine, which main.js draws: rain fills a barrel, and the water sells for coins. Replace it with your own game.
import { note, Refusal } from "./kit.js";

export class Barrel {
  name = "barrel-browser";
  version = "0.1.0";
  state = { rng: 0, water: 0, coins: 0 };
  events = [];

  newGame(options) {
    this.state = { rng: options.seed, water: 0, coins: 0 };
    this.events = [];
  }

  /** Mulberry32: a number from 0 up to 1. */
  random() {
    this.state.rng = (this.state.rng + 0x6d2b79f5) >>> 0;
    let t = this.state.rng;
    t = Math.imul(t ^ (t >>> 15), t | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    t = (t ^ (t >>> 14)) >>> 0;
    note("draw", t);
    return t / 2 ** 32;
  }

  tick(dt) {
    const rain = this.random();
    this.state.water += rain * dt;
    if (rain > 0.9) this.events.push("downpour");
  }

  command(op, args) {
    if (op === "roll") {
      const pips = 1 + Math.floor(this.random() * 6);
      this.state.coins += pips;
      this.events.push(`rolled ${pips}`);
    } else if (op === "sell") {
      const litres = args.litres;
      if (litres > this.state.water) throw new Refusal("not enough water");
      this.state.water -= litres;
      this.state.coins += 3 * litres;
      this.events.push(`sold ${litres}`);
    } else {
      throw new Error(`unknown op: ${op}`);
    }
  }

  checkpoint() {
    return { views: { state: this.state, events: this.events.splice(0) } };
  }

  save() {
    return JSON.stringify(this.state);
  }

  load(data) {
    try {
      const { rng, water, coins } = JSON.parse(new TextDecoder().decode(data));
      if (!Number.isInteger(rng) || !Number.isFinite(water) || !Number.isInteger(coins)) throw new TypeError();
      this.state = { rng, water, coins };
      this.events = [];
    } catch {
      throw new Refusal("not a save");
    }
  }
}
