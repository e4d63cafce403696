// A starter engine: rain fills a barrel, and the water sells for coins. Replace it with your own game.
import { type Engine, type Fields, note, Refusal, serve } from "./kit.js";

class Barrel implements Engine {
  name = "barrel-typescript";
  version = "0.1.0";
  private state = { rng: 0, water: 0, coins: 0 };
  private events: string[] = [];

  newGame(options: Fields): void {
    this.state = { rng: options.seed as number, water: 0, coins: 0 };
    this.events = [];
  }

  /** Mulberry32: a number from 0 up to 1. */
  private random(): number {
    this.state.rng = (this.state.rng + 0x6d2b79f5) >>> 0;
    let t = this.state.rng;
    t = Math.imul(t ^ (t >>> 15), t | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    t = (t ^ (t >>> 14)) >>> 0;
    note("draw", t);
    return t / 2 ** 32;
  }

  tick(dt: number): void {
    const rain = this.random();
    this.state.water += rain * dt;
    if (rain > 0.9) this.events.push("downpour");
  }

  command(op: string, args: Fields): void {
    if (op === "roll") {
      const pips = 1 + Math.floor(this.random() * 6);
      this.state.coins += pips;
      this.events.push(`rolled ${pips}`);
    } else if (op === "sell") {
      const litres = args.litres as number;
      if (litres > this.state.water) throw new Refusal("not enough water");
      this.state.water -= litres;
      this.state.coins += 3 * litres;
      this.events.push(`sold ${litres}`);
    } else {
      throw new Error(`unknown op: ${op}`);
    }
  }

  checkpoint(): { views: Fields } {
    return { views: { state: this.state, events: this.events.splice(0) } };
  }

  save(): string {
    return JSON.stringify(this.state);
  }

  load(data: Uint8Array): void {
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

await serve(new Barrel());
