-- An awkward engine, which test/kits.test.ts puts in place of the starter's.

local kit = require("kit")

-- A decimal comma, and "a" before "B". This takes effect only where the locale is installed, as it is in CI.
os.setlocale("de_DE.UTF-8")

local NAN = 0 / 0
local has_ffi, ffi = pcall(require, "ffi")

-- Where a Lua has no such integer, its games must keep the digits in a string.
local integers = { 2 ^ 53, "9007199254740993", "-9223372036854775808", "18446744073709551615" }
local singles = { 0.10000000149011612, NAN }
if has_ffi then
  local exact = ffi.new("int64_t", 2 ^ 53)
  integers = { exact, exact + 1, ffi.new("int64_t", -2 ^ 63), ffi.new("uint64_t", 0) - 1 }
  local floats = ffi.new("float[2]", 0.1, NAN)
  singles = { floats[0], floats[1] }
elseif rawget(math, "type") then
  integers = { 9007199254740992, 9007199254740993, -9223372036854775807 - 1, integers[4] }
end

local Unit = {}
Unit.__index = Unit

function Unit:heal()
  self.hp = self.hp + 1
end

local function proxy(hidden, iterate)
  return setmetatable({}, { __index = hidden, __pairs = iterate })
end

local Heir = setmetatable({ super = Unit, __name = "Heir", hp = 10 }, Unit)
Heir.__index = Heir

--- A collection written from scratch, which keeps its entries in `items`.
local function shelf(fields)
  return setmetatable(fields, {
    __pairs = function(self)
      return next, self.items
    end,
  })
end

local function nested(depth)
  local value = 1
  for _ = 1, depth do
    value = { value }
  end
  return value
end

local function make_value(kind)
  local unit, world, ring = setmetatable({ hp = 1 }, Heir), { units = {} }, {}
  world.units[1], ring[1] = { world = world }, ring
  local Rich = setmetatable({}, { __index = { gold = 2 } })
  local values = {
    inheritedField = { setmetatable({ hp = 1 }, { __index = Rich }) },
    hiddenMember = { setmetatable({ hp = 1 }, { __index = type }) },
    symbolKey = { { hp = 1, [Unit] = 2 } },
    computedMember = { unit },
    listWithField = { { 1, gold = 2 } },
    mapWithField = { shelf({ items = { a = 1 }, gold = 2 }) },
    collectionWithField = { shelf({ items = { 1 }, gold = { 2 } }) },
    collectionWithPrivateField = { shelf({ items = { 1 }, _gold = 2 }) },
    nestedNonFinite = { a = { { b = NAN }, { math.huge, -math.huge } } },
    nestedIntegers = { a = { { b = integers[2] }, { integers[3], integers[1] } } },
    sharedTwice = { unit, unit },
    deep = nested(50),
    cycle = world,
    listCycle = ring,
    sameKeys = { { 1, ["1"] = 2 } },
    ["function"] = { print },
  }
  return values[kind]
end

local function hang()
  require("socket").sleep(600)
end

local shared = { 1 }
local FIELDS = {
  empty = { {}, kit.object(), kit.array(setmetatable({}, Unit)), kit.decode("[{},[]]") },
  nulls = { kit.null, false, { nothing = kit.null } },
  holes = { 1, nil, 3 },
  fromZero = { [0] = "a", "b" },
  mixed = { "a", gold = 1 },
  byId = kit.object({ "one" }),
  instance = setmetatable({ hp = 2 }, Unit),
  proxy = proxy({ gold = 1 }, function(self)
    return next, getmetatable(self).__index
  end),
  ordered = shelf({ items = { a = NAN }, order = { "a" } }),
  chosen = setmetatable({ hp = 3, image = io.stdin }, {
    __index = type,
    __view = function(self)
      return { hp = self.hp }
    end,
  }),
  twice = { shared, shared },
  saved = kit.encode({ b = 1, a = 0.5, B = 3, [10] = 4, [9] = 5 }),
}

local cycle = {}
cycle.next = { cycle }

local UNWRITABLE = {
  closure = { think = function() end },
  userdata = { io.stdin },
  coroutine = coroutine.create(function() end),
  hole = kit.array({ 1, nil, 3 }),
  arrayField = kit.array({ 1, gold = 1 }),
  sameKeys = { 1, ["1"] = 2 },
  tableKey = { [{}] = true },
  fractionKey = { [0.5] = true },
  proxy = proxy({ gold = 1 }),
  onlyMethods = setmetatable({}, Unit),
  tooDeep = nested(100000),
  notUtf8 = "caf\233",
  notUtf8Key = { ["caf\233"] = 1 },
  cycle = cycle,
  struct = has_ffi and ffi.new("struct { int gold; }") or nil,
}

local function note_awkwardly(depth)
  if depth > 0 then
    note_awkwardly(depth - 1)
    return
  end
  local items = { 1 }
  kit.note("list", items)
  items[2] = 2
  kit.note("exact", { NAN, integers[4] })
  kit.note("unwritable", print)
end

local Awkward = { name = "awkward", version = "1", features = {}, looks = 0 }

function Awkward:new_game()
  self.inputs, self.events = {}, {}
end

function Awkward:load(data, name)
  if name == "refuse" then
    kit.refuse("not a save")
  end
  self.loaded, self.events = data, {}
end

function Awkward:screenshot()
  return "image/png", self.loaded
end

function Awkward:tick(_, input)
  if input == "refuse" then
    kit.refuse("paused")
  elseif input == "panic" then
    error("out of cheese")
  elseif input == "hang" then
    hang()
  end
  table.insert(self.inputs, input == nil and kit.null or input)
end

function Awkward:command(op, args)
  if op == "print" then
    print("stray", nil)
    io.write("stray ")
    io.stdout:write("print")
  elseif op == "quote" then
    kit.refuse(args.text)
  elseif op == "integer" then
    kit.refuse(tostring(args.n):match("%d+"))
  elseif op == "scribble" then
    args.text = "scribbled"
  elseif op == "note" then
    note_awkwardly(6)
  elseif op == "flood" then
    for count = 0, 999999 do
      kit.note("count", count)
    end
  elseif op == "surroundings" then
    kit.refuse(io.read() .. (os.getenv("HARNESS_CONNECT") or "") .. (os.getenv("HARNESS_TOKEN") or ""))
  elseif op == "value" then
    self.extra = make_value(args.kind)
  elseif op == "emit" then
    table.insert(self.events, args.text)
  elseif op == "looks" then
    kit.refuse(self.looks)
  elseif op == "hang" then
    hang()
  elseif op == "hangInCheckpoint" then
    self.hangs_in_checkpoint = true
  elseif UNWRITABLE[op] then
    self.extra = UNWRITABLE[op]
  elseif op == "panic" then
    error("out of cheese \255")
  else
    error({ "no message" })
  end
end

function Awkward:checkpoint()
  if self.hangs_in_checkpoint then
    hang()
  end
  self.looks = self.looks + 1
  local numbers = {
    nonFinite = { NAN, math.huge, -math.huge },
    integers = integers,
    singles = singles,
    doubles = { 1234.5, 2 ^ 53 + 2, 2 ^ 60, 1e21, 5e-324 },
  }
  local views = { numbers = numbers, fields = FIELDS, inputs = self.inputs, extra = self.extra }
  views.title, views.events, views.transcript = "awkward", self.events, table.concat(self.events)
  self.extra, self.events = nil, {}
  return { views = views, caveats = { "awkward" } }
end

io.write("banner")
if arg[1] then
  local recorder = kit.record(Awkward, arg[1], { every = tonumber(arg[2] or "") })
  if arg[3] == "odd" then
    recorder:new_game({ seed = 1 })
    recorder:command("scribble", { text = { NAN, math.huge, -math.huge, "NaN" } })
    recorder:tick(NAN, { -math.huge })
  else
    kit.serve(recorder)
  end
  recorder:close()
else
  kit.serve(Awkward)
end
