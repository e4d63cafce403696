import type { Edit } from "./plant.js";

/** Slips that a porter could make in the Python tower. The benchmark first proves that the bundled suite misses each. */
export const FAULTS: [name: string, ...edit: Edit][] = [
  ["exact funds are not enough", "commands.py", "if cost > tower.money:", "if cost >= tower.money:"],
  [
    "the credit limit itself is refused",
    "commands.py",
    "tower.debt + amount > CREDIT_LIMIT",
    "tower.debt + amount >= CREDIT_LIMIT",
  ],
  ["a rent is rounded to cents", "commands.py", "room.rent = rent", "room.rent = round(rent, 2)"],
  ["a name is trimmed", "commands.py", "tower.name = name", "tower.name = name.strip()"],
  [
    "a lift is paid for before its space is checked",
    "commands.py",
    "    _require_space(tower, 0, top, x, LIFT_WIDTH)\n",
    '    if (top + 1) * SHAFT_COST_A_FLOOR > tower.money:\n        raise Refusal("not enough money")\n    _require_space(tower, 0, top, x, LIFT_WIDTH)\n',
  ],
  [
    "a second fire is refused before its room is looked for",
    "commands.py",
    '    if not room:\n        raise Refusal("no room there")\n    if tower.fire:',
    '    if not room and not tower.fire:\n        raise Refusal("no room there")\n    if tower.fire:',
  ],
  [
    "a fire on the same floor blocks demolition",
    "commands.py",
    "if room is tower.burning_room():",
    "if tower.fire and tower.fire.floor == floor:",
  ],

  [
    "a load forgets the answer to a dying fire",
    "saves.py",
    'if fire.has("response") else None',
    'if fire.has("response") and fire.number("heat") > 15 else None',
  ],
  [
    "starting funds of 0 become the default",
    "start.py",
    'money=options.number("money") if',
    'money=(options.number("money") or 20000.0) if',
  ],
  [
    "a fire moves in from the wall as it spreads",
    "fire.py",
    "start_fire(tower, above, fire.x)",
    "start_fire(tower, above, max(fire.x, above.x + 1))",
  ],
  [
    "a lift extends through a room on its first new floor",
    "commands.py",
    "_require_space(tower, lift.top + 1, top, lift.x",
    "_require_space(tower, min(lift.top + 2, top), top, lift.x",
  ],
];

interface Campaign {
  name: string;
  edits: Edit[];
  flags?: string[];
}

/** Each is a whole campaign on a tower that has every one of its edits. */
export const CAMPAIGNS: Campaign[] = [
  ...FAULTS.map(([name, ...edit]) => ({ name, edits: [edit] })),
  {
    name: "a cap: a name of the greatest length is cut",
    edits: [["commands.py", "tower.name = name", "tower.name = name[: MAX_NAME_LENGTH - 1]"]],
  },
  {
    name: "a cap: only 8 loans a game",
    edits: [
      [
        "commands.py",
        "    tower.debt += amount\n",
        '    vars(tower)["loans"] = vars(tower).get("loans", 0) + 1\n    if vars(tower)["loans"] > 8:\n        raise Refusal("over the credit limit")\n    tower.debt += amount\n',
      ],
    ],
  },
  {
    name: "a rare start: one seed in 97 has a shorter lift",
    edits: [["start.py", "Lift(x=10, top=5)", "Lift(x=10, top=4 if tower.rng % 97 == 60 else 5)"]],
  },
  {
    name: "a trusting loader: any lift index",
    edits: [["saves.py", 'person.integer("lift", 0, lift_count - 1)', 'person.integer("lift")']],
    flags: ["--saves"],
  },
  {
    name: "a trusting loader: any rent",
    edits: [["saves.py", 'room.number("rent", 0, MAX_RENT)', 'room.number("rent")']],
    flags: ["--saves"],
  },
  {
    name: "two bugs on one path: a loan and a repayment each round the debt",
    edits: [
      ["commands.py", "tower.debt += amount", "tower.debt += round(amount, 2)"],
      ["commands.py", "tower.debt -= amount", "tower.debt -= round(amount, 2)"],
    ],
  },
];
