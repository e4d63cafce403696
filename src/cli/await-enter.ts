// A program of its own, which ends when a line has been typed.
import { readSync } from "node:fs";

readSync(0, Buffer.alloc(1024));
