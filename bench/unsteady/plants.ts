// A model took each mechanism from the report beside it, which is about another program, and planted it here.
import type { GameName } from "./games.js";

export type Source = "clock" | "random" | "address" | "hash-order" | "environment" | "file" | "thread";

export interface Plant {
  game: GameName;
  kind: "nondeterminism" | "leak" | "bad save" | "side effect";
  mechanism: string;
  report: string;
  /** Each text to find is in its file once. */
  edits: [file: string, find: string, replacement: string][];
  /** The right answers. Each line is given by a text that is in the planted file once. */
  truth: [file: string, function: string, ...lines: string[]][];
  /** Any of these is right. */
  laws: string[];
  /** Any of these is right. With none, naming one is false. */
  sources?: Source[];
  /** It needs a law that `selftest` did not have when this was planted. */
  needsNewLaw?: true;
  /** What the game writes in its folder, to be removed before each run. */
  litter?: string;
}

const [BLOCKS, SHAPE] = ["game/dist/engine.js", "game/dist/shape.js"];
const [MATTER, COMMON] = ["game/src/core/Engine.js", "game/src/core/Common.js"];
const [CORE, GAME, PLAYER] = ["pyminion/core.py", "pyminion/game.py", "pyminion/player.py"];
const [RULES, MAP] = ["game/standard.go", "game/maps/standard.go"];
const [WELLS, SNAPSHOT] = ["game/src/game.rs", "game/src/game/snapshot.rs"];

/** A plant's name is its game and its place among that game's, so add new ones last. */
export const PLANTS: Plant[] = [
  {
    game: "blocks",
    kind: "bad save",
    mechanism: "A variable that is in no view is missing from the save",
    report: "https://github.com/NagyD/SDLPoP/issues/265",
    edits: [["engine.mjs", "_gameStatus, _shape, _nextShape });", "_gameStatus, _shape });"]],
    truth: [
      ["engine.mjs", "save", "return JSON.stringify("],
      [BLOCKS, "_newFigure", "this._shape = this._nextShape ?"],
    ],
    laws: ["save-continue"],
  },
  {
    game: "blocks",
    kind: "leak",
    mechanism: "A game edits a table that all games share",
    report: "https://github.com/ichabod801/t_games/issues/498",
    edits: [[SHAPE, "this._shape = this.getRotatedBody();", "Object.assign(this._shape, this.getRotatedBody());"]],
    truth: [[SHAPE, "rotate", "Object.assign(this._shape"]],
    laws: ["new-game"],
  },
  {
    game: "blocks",
    kind: "side effect",
    mechanism: "Drawing takes numbers from the game's generator",
    report: "https://github.com/LoneGazebo/Community-Patch-DLL/issues/1584",
    edits: [[BLOCKS, "val: val,", "val: val,\n              glint: isHeap && Math.random() < 0.1,"]],
    truth: [[BLOCKS, "_getBody", "glint:"]],
    laws: ["checkpoint-pure"],
  },
  {
    game: "blocks",
    kind: "bad save",
    mechanism: "Flags that are in no save survive a rollback, and then refuse a move",
    report: "https://github.com/crowded-street/3sx/pull/298",
    edits: [
      [BLOCKS, "this._heap = [];", "this._heap = [];\n    this._taken = new Set();"],
      [BLOCKS, "this._heap = newHeap;", "this._heap = newHeap;\n    if(linesToRemove.length) this._taken.clear();"],
      [
        BLOCKS,
        "if(this._isHeapSquare(areaIndexY, areaIndexX ))",
        `let square = areaIndexY * this.width + areaIndexX;
          if(this._isHeapSquare(areaIndexY, areaIndexX))
            this._taken.add(square);
          if(this._taken.has(square))`,
      ],
      ["engine.mjs", "game = create();\n    Object", "game ??= create();\n    Object"],
    ],
    truth: [
      [BLOCKS, "_canShapeMove", "this._taken.add(", "this._taken.has("],
      ["engine.mjs", "load", "game ??= create()"],
    ],
    laws: ["rewind"],
    needsNewLaw: true,
  },
  {
    game: "crates",
    kind: "side effect",
    mechanism: "Saving changes the running game. The report gives the symptom, and the cause here is ours",
    report: "https://github.com/rwmt/Multiplayer/issues/486",
    edits: [["engine.mjs", "return serialize(", "Pairs.clear(engine.pairs);\n    return serialize("]],
    truth: [
      ["engine.mjs", "save", "Pairs.clear("],
      ["game/src/collision/Pairs.js", "clear", "pairs.table = {};"],
    ],
    laws: ["save-pure", "save-continue"],
    needsNewLaw: true,
  },
  {
    game: "crates",
    kind: "nondeterminism",
    mechanism: "Physics advances by the system time that has passed",
    report: "https://github.com/kuroppoi/brainwine/issues/47",
    edits: [[MATTER, "delta *= timing.timeScale;", "delta = (delta + timing.lastElapsed / 10) * timing.timeScale;"]],
    truth: [[MATTER, "update", "timing.lastElapsed / 10", "engine.timing.lastElapsed = Common.now()"]],
    laws: ["repeatable"],
    sources: ["clock"],
  },
  {
    game: "crates",
    kind: "leak",
    mechanism: "A reset does not reset the generator",
    report: "https://github.com/f1tenth/f1tenth_gym/issues/21",
    edits: [["engine.mjs", "Common._seed = seed;", "Common._seed ||= seed;"]],
    truth: [
      ["engine.mjs", "newGame", "Common._seed ||="],
      [COMMON, "_seededRandom", "Common._seed * 9301"],
    ],
    laws: ["new-game"],
  },
  {
    game: "crates",
    kind: "nondeterminism",
    mechanism: "One rule calls the language's generator, and not the game's",
    report: "https://github.com/TheAssemblyArmada/Vanilla-Conquer/issues/470",
    edits: [
      [
        MATTER,
        "body.force.x += body.mass * gravity.x * gravityScale;",
        `body.force.x += body.mass * gravity.x * gravityScale;

            if (body.speed > 7)
                body.torque += (Math.random() - 0.5) * gravityScale;`,
      ],
    ],
    truth: [[MATTER, "_bodiesApplyGravity", "Math.random()"]],
    laws: ["repeatable"],
    sources: ["random"],
  },
  {
    game: "dominion",
    kind: "leak",
    mechanism: "A mutable default argument is shared by all games",
    report: "https://github.com/arcavios/scooze/pull/188",
    edits: [
      [GAME, 'log_file_name: str = "game.log",', 'log_file_name: str = "game.log",\n        trash: Trash = Trash(),'],
      [GAME, "self.trash = Trash()", "self.trash = trash"],
    ],
    truth: [
      [GAME, "__init__", "trash: Trash = Trash()", "self.trash = trash"],
      [PLAYER, "trash", "trash.add(source.remove(card))"],
      [CORE, "add", "self.cards.append(card)"],
    ],
    laws: ["new-game"],
  },
  {
    game: "dominion",
    kind: "nondeterminism",
    mechanism: "A set of strings is iterated",
    report: "https://github.com/UCL/TLOmodel/pull/419",
    edits: [
      [
        PLAYER,
        "self.discard_pile.cards += self.playmat.cards",
        `for name in {card.name for card in self.playmat.cards}:
            self.discard_pile.cards += [card for card in self.playmat.cards if card.name == name]`,
      ],
    ],
    truth: [[PLAYER, "start_cleanup_phase", "for name in {"]],
    laws: ["repeatable"],
    sources: ["hash-order"],
  },
  {
    game: "dominion",
    kind: "bad save",
    mechanism: "The generator's state is not restored",
    report: "https://github.com/adanducci/GGPOPLUSR/pull/59",
    edits: [["engine.py", "random.setstate(generator)", "random.seed(self.turn)"]],
    truth: [
      ["engine.py", "load", "random.seed(self.turn)"],
      [CORE, "shuffle", "random.shuffle(self.cards)"],
    ],
    laws: ["save-continue"],
  },
  {
    game: "dominion",
    kind: "side effect",
    mechanism: "An illegal move is refused after it has changed the game",
    report: "https://github.com/lynx-chess/Lynx/pull/804",
    edits: [
      [
        PLAYER,
        '        self.discard_pile.add(card)\n        logger.info(f"{self} buys',
        '        logger.info(f"{self} buys',
      ],
      [
        PLAYER,
        "if card.get_cost(self, game) > self.state.money:",
        "self.discard_pile.cards.append(card)\n        if card.get_cost(self, game) > self.state.money:",
      ],
    ],
    truth: [[PLAYER, "buy", "self.discard_pile.cards.append(card)"]],
    laws: ["refusal-pure"],
  },
  {
    game: "dominion",
    kind: "nondeterminism",
    mechanism: "Objects that hash by identity are iterated",
    report: "https://github.com/Card-Forge/forge/pull/11360",
    edits: [
      [
        GAME,
        "kingdom_options = [card for expansion in self.expansions for card in expansion]",
        "kingdom_options = list({card for expansion in self.expansions for card in expansion})",
      ],
    ],
    truth: [[GAME, "_create_kingdom_piles", "kingdom_options = list({"]],
    laws: ["repeatable"],
    sources: ["address", "hash-order"],
  },
  {
    game: "dominion",
    kind: "leak",
    mechanism: "What a load leaves behind changes the next game",
    report: "https://github.com/Spring-Chobby/Chobby/issues/299",
    edits: [
      ["engine.py", 'name = "dominion"', 'name = "dominion"\n    is_seated = False'],
      ["engine.py", "self.game.start()", "self.game.random_order = not self.is_seated\n        self.game.start()"],
      ["engine.py", "random.setstate(generator)", "random.setstate(generator)\n        self.is_seated = True"],
    ],
    truth: [
      ["engine.py", "load", "self.is_seated = True"],
      ["engine.py", "new_game", "not self.is_seated"],
    ],
    laws: ["new-game"],
    needsNewLaw: true,
  },
  {
    game: "dominion",
    kind: "nondeterminism",
    mechanism: "The generator is seeded again, with no seed, in mid-run",
    report: "https://github.com/BirolLab/NanoSim/issues/163",
    edits: [
      [
        PLAYER,
        "self.shuffles += 1",
        "self.shuffles += 1\n                if self.shuffles % 4 == 0:\n                    random.seed()",
      ],
      [PLAYER, "import logging\n", "import logging\nimport random\n"],
    ],
    truth: [[PLAYER, "draw", "random.seed()"]],
    laws: ["repeatable"],
    sources: ["random"],
  },
  {
    game: "snakes",
    kind: "nondeterminism",
    mechanism: "The language setting changes the game",
    report: "https://github.com/rwmt/Multiplayer/issues/264",
    edits: [
      [MAP, "import (\n", 'import (\n\t"os"\n\t"sort"\n\t"strings"\n\n'],
      [
        MAP,
        "\ttempBoardState, err :=",
        `	labels := map[string]string{"red": "1", "green": "2", "blue": "3", "white": "4"}
	if language := os.Getenv("LANG"); strings.Contains(language, "_") && !strings.HasPrefix(language, "en") {
		labels = map[string]string{"red": "rot", "green": "grün", "blue": "blau", "white": "weiß"}
	}
	sort.Slice(snakeIDs, func(i, j int) bool { return labels[snakeIDs[i]] < labels[snakeIDs[j]] })

	tempBoardState, err :=`,
      ],
    ],
    truth: [[MAP, "SetupBoard", 'os.Getenv("LANG")', "sort.Slice(snakeIDs"]],
    laws: ["locale"],
    sources: ["environment"],
  },
  {
    game: "snakes",
    kind: "nondeterminism",
    mechanism: "A list to draw from is filled in a map's order",
    report: "https://github.com/quasilyte/gophers-and-dragons/pull/11",
    edits: [
      ["game/board.go", "\tunoccupiedPoints := []Point{}\n\tfor x", "\tfree := map[Point]bool{}\n\tfor x"],
      [
        "game/board.go",
        "unoccupiedPoints = append(unoccupiedPoints, Point{X: x, Y: y})\n\t\t}\n\t}",
        `free[Point{X: x, Y: y}] = true
		}
	}
	unoccupiedPoints := []Point{}
	for point := range free {
		unoccupiedPoints = append(unoccupiedPoints, point)
	}`,
      ],
    ],
    truth: [["game/board.go", "GetUnoccupiedPoints", "range free"]],
    laws: ["repeatable"],
    sources: ["hash-order"],
  },
  {
    game: "snakes",
    kind: "bad save",
    mechanism: "A load takes from the system clock what the save should have given",
    report: "https://github.com/citra-emu/citra/issues/5412",
    edits: [
      ["engine.go", '\t"slices"\n', '\t"slices"\n\t"time"\n'],
      ["engine.go", "m.Seed = save.Seed", "m.Seed = time.Now().UnixNano()"],
    ],
    truth: [["engine.go", "Load", "time.Now()"]],
    laws: ["save-continue"],
    sources: ["clock"],
  },
  {
    game: "snakes",
    kind: "nondeterminism",
    mechanism: "Threads draw from one seeded generator",
    report: "https://github.com/PumasAI/Pumas.jl/issues/817",
    edits: [
      [MAP, "import (\n", 'import (\n\t"sort"\n\t"sync"\n\n'],
      [
        MAP,
        "rand.Shuffle(len(positions), func(i int, j int) {\n\t\tpositions[i], positions[j] = positions[j], positions[i]\n\t})",
        `var lock sync.Mutex
	var workers sync.WaitGroup
	scores := map[rules.Point]int{}
	for _, position := range positions {
		workers.Add(1)
		go func(position rules.Point) {
			defer workers.Done()
			lock.Lock()
			defer lock.Unlock()
			scores[position] = rand.Intn(1000)
		}(position)
	}
	workers.Wait()
	sort.SliceStable(positions, func(i, j int) bool { return scores[positions[i]] < scores[positions[j]] })`,
      ],
    ],
    truth: [[MAP, "placeFoodRandomlyAtPositions", "go func(", "scores[position] = "]],
    laws: ["repeatable"],
    sources: ["thread"],
  },
  {
    game: "snakes",
    kind: "leak",
    mechanism: "What is held against a player outlives the game",
    report: "https://github.com/pioneerspacesim/pioneer/issues/36",
    edits: [
      [RULES, "var standardRulesetStages", "var exposure = map[string]int{}\n\nvar standardRulesetStages"],
      [
        RULES,
        "snake.Health = snake.Health - hazardDamage",
        "exposure[snake.ID]++\n\t\t\t\tsnake.Health = snake.Health - hazardDamage - exposure[snake.ID]/4",
      ],
    ],
    truth: [[RULES, "DamageHazardsStandard", "exposure[snake.ID]++", "exposure[snake.ID]/4"]],
    laws: ["new-game"],
  },
  {
    game: "snakes",
    kind: "nondeterminism",
    mechanism: "An injury is rolled with a generator that is not the game's",
    report: "https://github.com/Zetrith/Multiplayer/issues/39",
    edits: [
      [
        RULES,
        "snake.Health = snake.Health - hazardDamage",
        "snake.Health = snake.Health - GlobalRand.Range(1, 2*hazardDamage)",
      ],
    ],
    truth: [[RULES, "DamageHazardsStandard", "GlobalRand.Range("]],
    laws: ["repeatable"],
    sources: ["random"],
  },
  {
    game: "wells",
    kind: "bad save",
    mechanism: "A save rounds a float",
    report: "https://github.com/ddnet/ddnet/issues/11102",
    edits: [
      [
        SNAPSHOT,
        "waiting_time: self.waiting_time,",
        'waiting_time: format!("{:.6}", self.waiting_time).parse().unwrap(),',
      ],
    ],
    truth: [
      [SNAPSHOT, "snapshot", "format!("],
      [WELLS, "update", "self.waiting_time += delta_time;"],
    ],
    laws: ["save-continue"],
  },
  {
    game: "wells",
    kind: "nondeterminism",
    mechanism: "A choice is made from a HashMap's iterator",
    report: "https://github.com/sr-gi/hyperion/pull/44",
    edits: [
      [
        "game/src/active_figure.rs",
        "return self\n            .wall_kick_tests()\n            .iter()",
        `let kicks: std::collections::HashMap<_, _> =
            self.wall_kick_tests().into_iter().map(|kick| ((kick.x, kick.y), kick)).collect();
        return kicks
            .values()`,
      ],
    ],
    truth: [["game/src/active_figure.rs", "wall_kicked_rotation_tests", "return kicks", ".values()"]],
    laws: ["repeatable"],
    sources: ["hash-order"],
  },
  {
    game: "wells",
    kind: "leak",
    mechanism: "A cache on disk, from an earlier process, differs from what would be computed",
    report: "https://github.com/ZeroK-RTS/Zero-K/issues/838",
    edits: [
      [WELLS, "if self.waiting_time > MOVING_PERIOD {", "if self.waiting_time > *PERIOD.get_or_init(moving_period) {"],
      [
        WELLS,
        "pub enum Action {",
        `static PERIOD: std::sync::OnceLock<f64> = std::sync::OnceLock::new();

fn moving_period() -> f64 {
    let cached = std::fs::read_to_string("speed.cache").unwrap_or_default();
    if let Ok(period) = cached.parse() {
        return period;
    }
    let period = MOVING_PERIOD / 1.2;
    let _ = std::fs::write("speed.cache", format!("{:.1}", period));
    return period;
}

pub enum Action {`,
      ],
    ],
    truth: [[WELLS, "moving_period", "read_to_string(", "std::fs::write("]],
    laws: ["repeatable", "new-game"],
    sources: ["file"],
    needsNewLaw: true,
    litter: "speed.cache",
  },
  {
    game: "wells",
    kind: "nondeterminism",
    mechanism: "A rule measures a gap with the wall clock",
    report: "https://github.com/wszqkzqk/PvZ-Portable/pull/375",
    edits: [
      [WELLS, "    waiting_time: f64,", "    waiting_time: f64,\n    spawned: std::time::Instant,"],
      [WELLS, "waiting_time: 0.0,", "waiting_time: 0.0,\n            spawned: std::time::Instant::now(),"],
      [SNAPSHOT, "            randomizer,", "            spawned: std::time::Instant::now(),\n            randomizer,"],
      [
        WELLS,
        "self.score += (completed_lines as u64) * 100;",
        `let haste = 1e5 / (1.0 + self.spawned.elapsed().as_secs_f64() * 1e3);
        self.score += (completed_lines as u64) * 100 + haste as u64;
        self.spawned = std::time::Instant::now();`,
      ],
    ],
    truth: [[WELLS, "add_score_for", "self.spawned.elapsed()"]],
    laws: ["repeatable"],
    sources: ["clock"],
  },
  {
    game: "wells",
    kind: "leak",
    mechanism: "A function's static variable is not reset",
    report: "https://github.com/EasyRPG/Player/issues/419",
    edits: [
      [
        WELLS,
        "let figure = match randomizer.random_between(0, 6) {",
        `static LAST: std::sync::atomic::AtomicI32 = std::sync::atomic::AtomicI32::new(0);
        let last = LAST.load(std::sync::atomic::Ordering::Relaxed);
        let unlike_last = (last + randomizer.random_between(1, 6)) % 7;
        LAST.store(unlike_last, std::sync::atomic::Ordering::Relaxed);
        let figure = match unlike_last {`,
      ],
    ],
    truth: [[WELLS, "random_figure", "LAST.load(", "LAST.store("]],
    laws: ["new-game"],
  },
];
