-- The engine-harness protocol loop, in one file, for Lua 5.1 to 5.4 and LuaJIT. Only its socket needs LuaSocket.
--
-- Pass `serve` an engine: a table with a `name`, a `version` and these methods, of which the last three are optional.
--
--   engine:new_game(options)          Replace the whole game, undrained output included.
--   engine:command(op, args)          Apply one of the game's own commands.
--   engine:tick(dt, input)            Advance one step. `input` is nil unless the scenario gives one.
--   engine:checkpoint()               Give `{ views = {...} }`, and any `caveats`. Change nothing, but drain streams.
--   engine:load(data, name, options)  Replace the whole game with a save. `name` is empty on a reload.
--   engine:save()                     Give the string that `load` accepts.
--   engine:screenshot()               Give a media type and a picture of the game, for people to look at.
--
-- It may also have `implements`, the version of the suite that it claims to match, and a list of `features`.
-- Call `kit.refuse` when the game's rules say no. Any other error is a fault.
--
-- A table in a view is written whole, or is an error. To choose what is written, give its metatable a `__view`: a
-- function that takes the table and gives the value to write in its place.

local kit = {}

local byte, char, find, format, match, sub =
  string.byte, string.char, string.find, string.format, string.match, string.sub
local concat, floor = table.concat, math.floor

local number_type = rawget(math, "type") -- Lua 5.3 brought integers.
local jit = package.loaded.jit
local ffi = jit and package.preload.ffi and require("ffi")

local KIT_SOURCE = debug.getinfo(1, "S").source
local MAX_EXACT = 2 ^ 53
local MAX_DEPTH, MAX_KEYS_SHOWN = 1000, 40

-- Values -------------------------------------------------------------------------------------------------------------

--- JSON's null, which unlike nil can be kept in a table. It is a function so that a deep copy leaves it as it is.
function kit.null() end

-- Kept beside the tables, whose metatables are the game's.
local shapes = setmetatable({}, { __mode = "k" })

--- Marks a table, or a new one, to be written as an object even while it is empty or its keys are 1 to n.
function kit.object(members)
  members = members or {}
  shapes[members] = "object"
  return members
end

--- Marks a table, or a new one, to be written as an array. A hole or a named field in it is then an error.
function kit.array(items)
  items = items or {}
  shapes[items] = "array"
  return items
end

-- Writing JSON -------------------------------------------------------------------------------------------------------
-- Patterns here spell out their bytes, because classes such as %c and %s follow the locale.

local NOT_ASCII = "[\128-\255]"
local NEEDS_ESCAPE = "[^ !#-[%]^-\255]"
local UNTIL_NOT_ASCII = "^[^\128-\255]*()"
local UNTIL_ESCAPE = "^[ !#-[%]^-\255]*()"

--- By the first byte of a character, the pattern of its other bytes.
local UTF8_TAILS = {}
for first = 0xC2, 0xF4 do
  -- These four could otherwise begin an overlong form, a surrogate, or a code past the last.
  local narrowed = { [0xE0] = "[\160-\191]", [0xED] = "[\128-\159]", [0xF0] = "[\144-\191]", [0xF4] = "[\128-\143]" }
  local further = first < 0xE0 and 0 or first < 0xF0 and 1 or 2
  UTF8_TAILS[first] = "^" .. (narrowed[first] or "[\128-\191]") .. ("[\128-\191]"):rep(further) .. "[^\128-\255]*()"
end

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n" }
for code = 0, 31 do
  ESCAPES[char(code)] = ESCAPES[char(code)] or format("\\u%04x", code)
end

local function is_utf8(text)
  local at = match(text, UNTIL_NOT_ASCII)
  while at and at <= #text do
    local tail = UTF8_TAILS[byte(text, at)]
    at = tail and match(text, tail, at + 1)
  end
  return at ~= nil
end

local function quote(text)
  return '"' .. text:gsub(NEEDS_ESCAPE, ESCAPES) .. '"'
end

--- Any value as UTF-8, for a message or a name, which must get through whatever bytes it has.
local function readable(value)
  local text = tostring(value)
  if is_utf8(text) then
    return text
  end
  return (text:gsub(NOT_ASCII, function(stray)
    return "\\" .. byte(stray)
  end))
end

--- JSON has no exact number for this. A view has it as a string, and the params in a play log as a bare token.
local function token_text(token, as_given)
  return as_given and token or '"' .. token .. '"'
end

local function number_text(number, as_given)
  if number_type and number_type(number) == "integer" then
    return token_text(format("%d", number), as_given or -MAX_EXACT <= number and number <= MAX_EXACT)
  elseif number ~= number then
    return token_text("NaN", as_given)
  elseif math.abs(number) == math.huge then
    return token_text(number > 0 and "Infinity" or "-Infinity", as_given)
  end
  -- Past 2^53, a double with no exponent would be taken for an integer.
  local text = format(math.abs(number) > MAX_EXACT and "%.16e" or "%.17g", number)
  if find(text, "^%-?%d+$") then
    return number_type and text .. ".0" or text -- So that a float comes back from a save as a float.
  end
  return (text:gsub("[^%de+-]+", ".")) -- The decimal point is the locale's.
end

local function is_boxed_integer(value)
  return type(value) == "cdata" and ffi and (ffi.istype("int64_t", value) or ffi.istype("uint64_t", value))
end

local function boxed_integer_text(boxed, as_given)
  local digits = match(tostring(boxed), "^%-?%d+")
  return token_text(digits, as_given or boxed <= MAX_EXACT and (boxed >= 0 or boxed >= -MAX_EXACT))
end

--- Orders strings alike everywhere, which `<` does not: it follows the locale.
local function bytewise(left, right)
  for index = 1, math.min(#left, #right) do
    local a, b = byte(left, index), byte(right, index)
    if a ~= b then
      return a < b
    end
  end
  return #left < #right
end

local Writer = {}
Writer.__index = Writer

function Writer:add(text)
  self.count = self.count + 1
  self.parts[self.count] = text
end

function Writer:fail(problem)
  local keys = concat(self.path, "/", 1, math.min(#self.path, MAX_KEYS_SHOWN))
  local place = #self.path > MAX_KEYS_SHOWN and keys .. "/..." or keys
  error(#self.path > 0 and "/" .. place .. ": " .. problem or problem, 0)
end

function Writer:member(key, value)
  local depth = #self.path + 1
  self.path[depth] = key
  self:value(value)
  self.path[depth] = nil
end

function Writer:array(items, count)
  self:add("[")
  for index = 1, count do
    if index > 1 then
      self:add(",")
    end
    self:member(index - 1, items[index]) -- Paths count from 0, as in all of the harness's reports.
  end
  self:add("]")
end

function Writer:key_name(key)
  if type(key) == "string" then
    return is_utf8(key) and key or self:fail("the key " .. readable(key) .. " is not UTF-8; write its bytes in hex")
  elseif type(key) == "number" and key % 1 == 0 then
    return format(number_type and number_type(key) == "integer" and "%d" or "%.0f", key == 0 and 0 or key)
  end
  self:fail("the key " .. readable(key) .. " has no JSON form; make it a string or a whole number")
end

--- Keys are sorted, so that equal tables give equal saves.
function Writer:object(members)
  local names, by_name = {}, {}
  for key, member in next, members do
    local name = self:key_name(key)
    if type(by_name[name]) ~= "nil" then
      self:fail("two keys are both written " .. quote(name) .. "; make all the keys strings")
    end
    names[#names + 1], by_name[name] = name, member
  end
  table.sort(names, bytewise)
  self:add("{")
  for index, name in ipairs(names) do
    self:add((index > 1 and "," or "") .. quote(name) .. ":")
    self:member(name, by_name[name])
  end
  self:add("}")
end

local VIEW_ADVICE = "give its metatable a __view, or copy what you want into a plain table"

--- Methods, metamethods and links to classes, such as `super`, are not state.
local function is_state(key, member)
  if type(member) == "function" then
    return rawequal(member, kit.null)
  end
  return not (type(key) == "string" and sub(key, 1, 2) == "__" or type(member) == "table" and rawget(member, "__index"))
end

--- The keys under which a metatable's chain of `__index` holds state. `is_dynamic` says that it ends in no table.
local function inheritance_of(meta)
  local keys, seen, link = {}, {}, rawget(meta, "__index")
  while type(link) == "table" and not seen[link] do
    seen[link] = true
    for key, member in next, link do
      if is_state(key, member) then
        keys[#keys + 1] = key
      end
    end
    local above = debug.getmetatable(link)
    link = above and rawget(above, "__index")
  end
  keys.is_dynamic = link and type(link) ~= "table"
  return keys
end

--- Whether a field only stores the entries that `__pairs` gave, or the order of their keys.
local function holds_only(field, entries)
  if type(field) ~= "table" then
    return false
  end
  for key, member in next, field do
    local is_entry = rawequal(entries[key], member) or member ~= member and entries[key] ~= entries[key]
    if not is_entry and not (type(key) == "number" and type(entries[member]) ~= "nil") then
      return false
    end
  end
  return true
end

--- By hand, as `pairs` heeds `__pairs` only from Lua 5.2 on.
function Writer:listed_entries(value, iterate)
  local entries = {}
  for key, member in iterate(value) do
    entries[key] = member
  end
  for key, field in next, value do
    if type(entries[key]) == "nil" and is_state(key, field) and not holds_only(field, entries) then
      self:fail("the field " .. readable(key) .. ", which __pairs does not give, would be lost; " .. VIEW_ADVICE)
    end
  end
  return entries
end

function Writer:contents(value, meta)
  local iterate = rawget(meta, "__pairs")
  local entries = iterate and self:listed_entries(value, iterate) or value
  if not rawget(meta, "__index") then
    return entries
  end
  -- Kept for one value only, as the game may add to a class at any time.
  local inherited = self.inheritances[meta] or inheritance_of(meta)
  self.inheritances[meta] = inherited
  for index = 1, #inherited do
    if type(rawget(entries, inherited[index])) == "nil" then
      self:fail("the field " .. readable(inherited[index]) .. ", which __index gives, would be lost; " .. VIEW_ADVICE)
    end
  end
  if not iterate and inherited.is_dynamic then
    self:fail("what the __index function of this table gives would be lost; " .. VIEW_ADVICE)
  elseif not iterate and next(value) == nil and not shapes[value] then
    self:fail(
      "this table has methods and no fields, so its state would be lost; "
        .. "give its metatable a __view, or mark it with kit.array or kit.object if it is truly empty"
    )
  end
  return entries
end

--- Counts a table's entries, and gives one of its keys that is not among 1 to that count.
local function count_and_stray_key(entries)
  local count = 0
  for _ in next, entries do
    count = count + 1
  end
  for key in next, entries do
    if type(key) ~= "number" or key < 1 or key > count or key % 1 ~= 0 then
      return count, key
    end
  end
  return count, nil
end

function Writer:entries(entries, shape)
  local count, stray = count_and_stray_key(entries)
  if shape ~= "object" and type(stray) == "nil" then
    self:array(entries, count)
  elseif shape ~= "array" then
    self:object(entries)
  else
    self:fail("the key " .. readable(stray) .. " of this array would be lost; move it, or fill holes with kit.null")
  end
end

function Writer:table(value)
  if self.open[value] then
    self:fail("this table is inside itself; break the cycle, for example with an id")
  elseif #self.path > MAX_DEPTH then
    self:fail("this nests over " .. MAX_DEPTH .. " levels deep; write a chain as a list")
  end
  self.open[value] = true
  local meta = debug.getmetatable(value)
  local view = meta and rawget(meta, "__view")
  if view then
    self:value((view(value)))
  else
    self:entries(meta and self:contents(value, meta) or value, shapes[value])
  end
  self.open[value] = nil
end

function Writer:value(value)
  local kind = type(value)
  if kind == "number" then
    self:add(number_text(value, self.as_given))
  elseif kind == "string" then
    self:add(is_utf8(value) and quote(value) or self:fail("this string is not UTF-8; write its bytes in hex"))
  elseif kind == "table" then
    self:table(value)
  elseif kind == "boolean" then
    self:add(tostring(value))
  elseif kind == "nil" or rawequal(value, kit.null) then
    self:add("null")
  elseif is_boxed_integer(value) then
    self:add(boxed_integer_text(value, self.as_given))
  else
    self:fail("a " .. kind .. " has no JSON form; leave it out, or copy what you want of it into a table")
  end
end

local function encode_at(path, value, as_given)
  local writer = { parts = {}, count = 0, path = path, open = {}, inheritances = {}, as_given = as_given }
  setmetatable(writer, Writer)
  writer:value(value)
  return concat(writer.parts)
end

--- Gives a value as JSON, by the rules for views, or raises an error that names what would be lost.
function kit.encode(value)
  return encode_at({}, value)
end

-- Reading JSON -------------------------------------------------------------------------------------------------------
-- Each reader takes the text and a position, and gives a value and the position after it.

local UNESCAPED = { ['"'] = '"', ["\\"] = "\\", ["/"] = "/", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local WORDS = { ["true"] = true, ["false"] = false, null = kit.null }

local function expected(what, at)
  error(format("not JSON: expected %s at byte %d", what, at), 0)
end

local function skip_space(text, at)
  return match(text, "^[ \t\r\n]*()", at)
end

local function utf8_of(code)
  if code < 0x80 then
    return char(code)
  end
  local tail, room = "", 0x40 -- Each byte of the tail halves the room in the first.
  repeat
    tail, code, room = char(0x80 + code % 0x40) .. tail, floor(code / 0x40), room / 2
  until code < room
  return char(0x100 - 2 * room + code) .. tail
end

local function read_escape(text, at)
  local plain = UNESCAPED[sub(text, at + 1, at + 1)]
  if plain then
    return plain, at + 2
  end
  local code = tonumber(match(text, "^\\u(%x%x%x%x)", at) or expected("an escape", at), 16)
  local low = code >= 0xD800 and code < 0xDC00 and match(text, "^\\u([dD][c-fC-F]%x%x)", at + 6)
  if low then
    return utf8_of(0x10000 + (code - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00), at + 12
  end
  return utf8_of(code), at + 6
end

local function read_string(text, opening)
  local parts, at = {}, opening + 1
  while true do
    local stop = match(text, UNTIL_ESCAPE, at)
    local mark = sub(text, stop, stop)
    parts[#parts + 1] = sub(text, at, stop - 1)
    if mark == '"' then
      return concat(parts), stop + 1
    elseif mark ~= "\\" then
      expected("the end of a string", stop)
    end
    parts[#parts + 1], at = read_escape(text, stop)
  end
end

--- Whether an integer's digits are a double's own, however many of them were printed before its trailing zeros.
local function spells_double(digits, double)
  local significant = #digits < 100 and match(digits, "^%-?(%d-)0*$")
  return significant and format("%." .. #significant - 1 .. "e", double):gsub("e.*", ""):gsub("%D", "") == significant
end

local function boxed_integer(digits, ctype)
  local boxed, sign = ffi.new(ctype), sub(digits, 1, 1) == "-" and -1 or 1
  for digit in digits:gmatch("%d") do
    boxed = boxed * 10 + sign * tonumber(digit)
  end
  return match(tostring(boxed), "^%-?%d+") == digits and boxed
end

--- An integer that no number can hold becomes a 64-bit cdata in LuaJIT, and otherwise stays a string of its digits.
local function integer_of(digits)
  local number = tonumber(digits)
  if math.abs(number) < MAX_EXACT or number_type and number_type(number) == "integer" then
    return number
  elseif spells_double(digits, number) then
    return number
  end
  return ffi and (boxed_integer(digits, "int64_t") or boxed_integer(digits, "uint64_t")) or digits
end

local function read_number(text, at)
  local whole = match(text, "^%-?0", at) or match(text, "^%-?%d+", at) or expected("a value", at)
  local fraction = match(text, "^%.%d+", at + #whole) or ""
  local exponent = match(text, "^[eE][+-]?%d+", at + #whole + #fraction) or ""
  local after = at + #whole + #fraction + #exponent
  if after == at + #whole then
    return integer_of(whole), after
  end
  -- 1.5 is read as 15e-1, because `tonumber` may want the locale's decimal point.
  local decimals = sub(fraction, 2)
  local number = tonumber(whole .. decimals .. format("e%.0f", (tonumber(sub(exponent, 2)) or 0) - #decimals))
  return number and math.abs(number) < math.huge and number or expected("a number that a double can hold", at), after
end

local read_value

--- Calls `read_entry` at each entry between an opening bracket and `closing`. Gives the position after that.
local function read_entries(text, opening, closing, read_entry)
  local at = skip_space(text, opening + 1)
  if sub(text, at, at) ~= closing then
    at = skip_space(text, read_entry(at))
    while sub(text, at, at) == "," do
      at = skip_space(text, read_entry(skip_space(text, at + 1)))
    end
  end
  return sub(text, at, at) == closing and at + 1 or expected("a comma or " .. closing, at)
end

local function read_array(text, opening)
  local items = {}
  local function read_item(at)
    items[#items + 1], at = read_value(text, at)
    return at
  end
  return items, read_entries(text, opening, "]", read_item)
end

local function read_object(text, opening)
  local members = kit.object()
  local function read_member(at)
    local key, after = read_string(text, sub(text, at, at) == '"' and at or expected("a key", at))
    members[key], after = read_value(text, match(text, "^[ \t\r\n]*:[ \t\r\n]*()", after) or expected("a colon", after))
    return after
  end
  return members, read_entries(text, opening, "}", read_member)
end

local READERS = { ['"'] = read_string, ["["] = read_array, ["{"] = read_object }

function read_value(text, at)
  local word = match(text, "^[a-z]+", at)
  if word and WORDS[word] ~= nil then
    return WORDS[word], at + #word
  end
  return (READERS[sub(text, at, at)] or read_number)(text, at)
end

--- Gives the value of a JSON text, with `kit.null` for null, or raises an error.
function kit.decode(text)
  local value, after = read_value(text, skip_space(text, 1))
  if skip_space(text, after) <= #text then
    expected("the end", after)
  end
  return value
end

-- Base64 -------------------------------------------------------------------------------------------------------------

local BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
local LETTERS, SEXTETS = {}, {}
for sextet = 0, 63 do
  LETTERS[sextet] = byte(BASE64, sextet + 1)
  SEXTETS[LETTERS[sextet]] = sextet
end

local function four_letters(bytes)
  local a, b, c = byte(bytes, 1, 3)
  local bits = a * 0x10000 + (b or 0) * 0x100 + (c or 0)
  return char(
    LETTERS[floor(bits / 0x40000)],
    LETTERS[floor(bits / 0x1000) % 64],
    b and LETTERS[floor(bits / 64) % 64] or byte("="),
    c and LETTERS[bits % 64] or byte("=")
  )
end

local function three_bytes(letters)
  local a, b, c, d = byte(letters, 1, 4)
  local bits = SEXTETS[a] * 0x40000 + SEXTETS[b] * 0x1000 + (SEXTETS[c] or 0) * 64 + (SEXTETS[d] or 0)
  local bytes = char(floor(bits / 0x10000), floor(bits / 0x100) % 0x100, bits % 0x100)
  return SEXTETS[d] and bytes or sub(bytes, 1, SEXTETS[c] and 2 or 1)
end

local function to_base64(bytes, what)
  if type(bytes) ~= "string" then
    error(what .. " must be a string of bytes, and is a " .. type(bytes), 0)
  end
  return (bytes:gsub("..?.?", four_letters))
end

local function from_base64(text)
  if #text % 4 ~= 0 or match(text, "^[A-Za-z0-9+/]*=?=?()") <= #text then
    error("the data of this save is not base64", 0)
  end
  return (text:gsub("....", three_bytes))
end

-- Refusals and faults ------------------------------------------------------------------------------------------------

local Refusal = {
  __tostring = function(refusal)
    return refusal.reason
  end,
}

--- Ends `new_game`, `load`, `command` or `tick` because the game's rules say no. It raises an error with a `reason`.
function kit.refuse(reason)
  error(setmetatable({ reason = tostring(reason) }, Refusal))
end

--- Whether what `pcall` caught is a refusal, and not a fault.
function kit.is_refusal(caught)
  return getmetatable(caught) == Refusal
end

--- An `xpcall` handler. Only there is the stack of a fault still to be had.
local function log_fault(caught)
  if not kit.is_refusal(caught) then
    io.stderr:write(debug.traceback(tostring(caught), 2), "\n")
  end
  return caught
end

local function check_engine(engine)
  for _, method in ipairs({ "new_game", "command", "tick", "checkpoint" }) do
    if type(engine) ~= "table" or not engine[method] then
      error("the engine has no method " .. method .. "; the top of kit.lua lists what it needs", 3)
    end
  end
end

-- Notes --------------------------------------------------------------------------------------------------------------

local MAX_NOTES, MAX_FRAMES = 100000, 4

local notes, dropped_notes = nil, 0

local function file_of(source)
  return source ~= KIT_SOURCE and match(source, "^@(.+)") or nil
end

--- By source, how its places start in JSON, or false if it is no file.
local place_starts = setmetatable({}, {
  __index = function(known, source)
    local file = file_of(source)
    known[source] = file and sub(quote(readable(file)), 1, -2) .. ":" or false
    return known[source]
  end,
})

--- The places of the calls that led to `kit.note`, innermost first, each as JSON.
local function note_places()
  local places, level = {}, 3
  repeat
    local frame = debug.getinfo(level, "Sl")
    if not frame or frame.source == KIT_SOURCE then
      break
    elseif place_starts[frame.source] then
      places[#places + 1] = place_starts[frame.source] .. frame.currentline .. '"'
    end
    level = level + 1
  until #places == MAX_FRAMES
  return places
end

--- Records a value from inside a step, for `harness explain`. It does nothing unless the harness has asked.
function kit.note(name, value)
  if not notes then
    return
  elseif #notes >= MAX_NOTES then
    dropped_notes = dropped_notes + 1
    return
  end
  local written, text = pcall(encode_at, { "value" }, value)
  local places = note_places()
  notes[#notes + 1] = concat({
    '{"name":' .. quote(readable(name)),
    ',"value":' .. (written and text or quote("unwritable: " .. readable(text))),
    #places > 0 and ',"at":[' .. concat(places, ",") .. "]}" or "}",
  })
end

local function switch_notes(on)
  local taken, dropped = notes or {}, dropped_notes > 0 and ',"dropped":' .. dropped_notes or ""
  notes, dropped_notes = on and {} or nil, 0
  return on and "null" or '{"notes":[' .. concat(taken, ",") .. "]" .. dropped .. "}"
end

-- Counting lines, for `harness explain` and `harness audit --lines` --------------------------------------------------

--- By source: how often each line ran, and how often each function was called, by its first line.
local counted = {}

local function counts_of(source)
  counted[source] = counted[source] or { lines = {}, calls = {} }
  return counted[source]
end

--- Gives each line of a function a count, so that those that never run are known.
local function enrol(func)
  local about = debug.getinfo(func, "S")
  local counts = counts_of(about.source)
  if file_of(about.source) then
    counts.calls[about.linedefined] = counts.calls[about.linedefined] or 0
    for line in pairs(debug.getinfo(func, "L").activelines) do
      if line ~= about.lastlinedefined then -- After a `return`, the `end` cannot run.
        counts.lines[line] = counts.lines[line] or 0
      end
    end
  end
end

--- Lua does not list the functions of a file, so those never called are sought among all that can be reached.
local function enrol_reachable(waiting)
  local seen = {}
  local function reach(value)
    if (type(value) == "table" or type(value) == "function") and not seen[value] then
      seen[value], waiting[#waiting + 1] = true, value
    end
  end
  while #waiting > 0 do
    local value = table.remove(waiting)
    if type(value) == "function" then
      enrol(value)
      for index = 1, debug.getinfo(value, "u").nups do
        reach((select(2, debug.getupvalue(value, index))))
      end
    else
      reach(debug.getmetatable(value))
      for _, member in next, value do
        reach(member)
      end
    end
  end
end

local function count_event(event, line)
  local about = debug.getinfo(2, "Sf")
  local counts = counts_of(about.source)
  if event == "line" then
    counts.lines[line] = (counts.lines[line] or 0) + 1
  else
    if not counts.calls[about.linedefined] then
      enrol(about.func)
    end
    counts.calls[about.linedefined] = (counts.calls[about.linedefined] or 0) + 1
  end
end

local function start_counting()
  if jit then -- Compiled code calls no hook.
    jit.off()
    jit.flush()
  else -- Each coroutine has a hook of its own.
    for _, name in ipairs({ "create", "wrap" }) do
      local make = coroutine[name]
      rawset(coroutine, name, function(body)
        return make(function(...)
          debug.sethook(count_event, "cl")
          return body(...)
        end)
      end)
    end
  end
  debug.sethook(count_event, "cl")
end

local function write_counts(folder, engine)
  debug.sethook()
  enrol_reachable({ engine, _G })
  local report = assert(io.open(folder .. "/lcov.info", "wb"))
  for source, counts in pairs(counted) do
    if file_of(source) then
      report:write("SF:", file_of(source), "\n")
      counts.calls[0] = nil -- The file itself.
      for line, times in pairs(counts.calls) do
        report:write(format("FN:%d,at%d\nFNDA:%.0f,at%d\n", line, line, times, line))
      end
      for line, times in pairs(counts.lines) do
        report:write(format("DA:%d,%.0f\n", line, times))
      end
      report:write("end_of_record\n")
    end
  end
  assert(report:close())
end

-- From now, so that what the game runs as it loads is counted. A hook that is there already, such as LuaCov's, stays.
local coverage_folder = not debug.gethook() and os.getenv("HARNESS_COVERAGE")
if coverage_folder then
  start_counting()
end

-- Serving ------------------------------------------------------------------------------------------------------------

local ACCEPTED = '{"ok":true}'

local function refused(refusal)
  return kit.encode({ ok = false, reason = refusal.reason })
end

--- By method: the engine's own method that it `needs`, whether it `may_refuse`, and how to get its result as JSON.
local METHODS = {
  initialize = {
    answer = function(engine)
      return kit.encode({
        protocol = 1,
        pipelining = true,
        name = engine.name or "unnamed",
        version = engine.version or "0.0.0",
        implements = engine.implements,
        features = engine.features,
      })
    end,
  },
  newGame = {
    may_refuse = true,
    answer = function(engine, params)
      engine:new_game(params.options)
      return ACCEPTED
    end,
  },
  load = {
    needs = "load",
    may_refuse = true,
    answer = function(engine, params)
      engine:load(from_base64(params.data), params.name, params.options)
      return ACCEPTED
    end,
  },
  command = {
    may_refuse = true,
    answer = function(engine, params)
      engine:command(params.op, params.args)
      return ACCEPTED
    end,
  },
  tick = {
    may_refuse = true,
    answer = function(engine, params)
      local dt, input = params.dt + 0.0, params.input
      if rawequal(input, kit.null) then
        input = nil
      end
      for _ = 1, params.times do
        engine:tick(dt, input)
      end
      return ACCEPTED
    end,
  },
  checkpoint = {
    answer = function(engine)
      return kit.encode(engine:checkpoint())
    end,
  },
  save = {
    needs = "save",
    answer = function(engine)
      return '{"data":"' .. to_base64(engine:save(), "a save") .. '"}'
    end,
  },
  screenshot = {
    needs = "screenshot",
    answer = function(engine)
      local media_type, picture = engine:screenshot()
      return kit.encode({ mediaType = media_type, data = to_base64(picture, "a screenshot's picture") })
    end,
  },
  notes = {
    answer = function(_, params)
      return switch_notes(params.on)
    end,
  },
}

local function failure(code, message)
  return format('"error":{"code":%d,"message":', code) .. quote(readable(message)) .. "}"
end

local function result_or_error(engine, request)
  local method = METHODS[request.method]
  if not method or method.needs and not engine[method.needs] then
    return failure(-32601, "Method not found: " .. tostring(request.method))
  end
  local answered, result = xpcall(function()
    return method.answer(engine, request.params)
  end, log_fault)
  if not answered and method.may_refuse and kit.is_refusal(result) then
    answered, result = pcall(refused, result)
  end
  return answered and '"result":' .. result or failure(-32603, result)
end

local function answer_lines(engine, receive, send)
  for line in receive do
    if sub(line, 1, 1) == "{" then
      local is_json, request = pcall(kit.decode, line)
      local id = is_json and kit.encode(request.id) or "null"
      local outcome = is_json and result_or_error(engine, request) or failure(-32700, request)
      if not send('{"jsonrpc":"2.0","id":' .. id .. "," .. outcome .. "}\n") then
        return
      end
    end
  end
end

local function print_to_stderr(...)
  local words = { ... }
  for index = 1, select("#", ...) do
    words[index] = tostring(words[index])
  end
  io.stderr:write(concat(words, "\t") .. "\n")
end

local function serve_stdio(engine)
  local wire = io.stdout
  rawset(_G, "print", print_to_stderr)
  rawset(io, "stdout", io.stderr)
  if io.output() == wire then
    io.output(io.stderr)
  end
  wire:write("\n") -- Something printed before now may have left its line open.
  answer_lines(engine, io.stdin:lines(), function(reply)
    return wire:write(reply) and wire:flush()
  end)
end

local function connect(address)
  local host, port = match(address, "^%[?(.-)%]?:(%d+)$")
  if not host or host == "" or tonumber(port) > 65535 then
    return nil, "it is not host:port"
  end
  local found, socket = pcall(require, "socket")
  if not found then
    return nil,
      "LuaSocket could not be loaded. Install it with `luarocks install luasocket` or `apt install lua-socket`, "
        .. 'or take "socket" out of harness.json. Lua said: '
        .. match(tostring(socket), "^[^\n]*"):gsub(":$", "")
  end
  return socket.connect(host, tonumber(port))
end

--- Keeps the harness's address from processes that the engine starts. Only LuaJIT can change the environment.
local function unset_variable(name)
  if ffi and ffi.os == "Windows" then
    ffi.cdef("int _putenv(const char *assignment);")
    ffi.C._putenv(name .. "=")
  elseif ffi then
    ffi.cdef("int unsetenv(const char *name);")
    ffi.C.unsetenv(name)
  end
end

local function serve_socket(engine, address)
  local token = os.getenv("HARNESS_TOKEN") or ""
  unset_variable("HARNESS_CONNECT")
  unset_variable("HARNESS_TOKEN")
  local wire, why = connect(address)
  if not wire then
    io.stderr:write("cannot connect to the harness at ", address, " (HARNESS_CONNECT): ", why, "\n")
    os.exit(1)
  end
  wire:setoption("tcp-nodelay", true)
  wire:send(token .. "\n")
  answer_lines(engine, function()
    return (wire:receive("*l"))
  end, function(reply)
    return wire:send(reply)
  end)
  wire:close()
end

--- Answers requests on stdin until it closes. From here on, `print`, `io.write` and `io.stdout` go to stderr.
--- With HARNESS_CONNECT set, it answers on that socket, and leaves stdin and stdout alone.
function kit.serve(engine)
  check_engine(engine)
  local address = os.getenv("HARNESS_CONNECT") or ""
  if address == "" then
    serve_stdio(engine)
  else
    serve_socket(engine, address)
  end
  if coverage_folder then
    write_counts(coverage_folder, engine)
  end
end

-- Tables of functions -------------------------------------------------------------------------------------------------

local unpack_list = rawget(table, "unpack") or rawget(_G, "unpack")

--- Not by `lower` alone, which follows the locale.
local function plain_name(name)
  return (name:gsub("[_-]", ""):gsub("[A-Z]", function(letter)
    return char(byte(letter) + 32)
  end))
end

local function find_function(functions, op)
  local alike = {}
  for name, member in pairs(functions) do
    if type(name) == "string" and type(member) == "function" and plain_name(name) == plain_name(op) then
      if name == op then
        return member
      end
      alike[#alike + 1] = member
    end
  end
  if #alike > 1 then
    error(op .. " names several functions; spell it as the table does", 0)
  end
  return alike[1] or error("unknown op: " .. op, 0)
end

--- Makes one value of all that a function gave. `nil, why` is how Lua returns an error.
local function one_result(...)
  local count, results = select("#", ...), { ... }
  if type(results[1]) == "nil" and type(results[2]) ~= "nil" then
    error(results[2], 0)
  end
  for index = 1, math.max(count, 1) do
    if type(results[index]) == "nil" then
      results[index] = kit.null
    end
  end
  return count > 1 and results or results[1]
end

local function call_with(func, args)
  local about = debug.getinfo(func, "u") -- Lua 5.1 does not tell of parameters.
  if about.isvararg == false and #args > about.nparams then
    error(format("expected %d arguments, but got %d", about.nparams, #args), 0)
  end
  local values = {}
  for index, value in ipairs(args) do
    if not rawequal(value, kit.null) then
      values[index] = value
    end
  end
  return one_result(func(unpack_list(values, 1, #args)))
end

local function log_throw(caught)
  io.stderr:write(debug.traceback(tostring(caught), 2), "\n")
end

--- Makes an engine of a table of functions, such as a module. A command's op names one in any case style, and its
--- `args` lists the arguments. Each call is an item of the view `events`, where several results make a list.
--- An error, raised or returned as `nil, why`, is the refusal "threw".
function kit.functions(functions)
  local engine, events = { name = "functions-lua" }, {}

  function engine.new_game()
    events = {}
  end

  function engine.tick() end

  function engine.command(_, op, params)
    local func, args = find_function(functions, op), params.args
    if args == nil or rawequal(args, kit.null) then
      args = {}
    elseif type(args) ~= "table" or shapes[args] == "object" then
      error("args must be a list", 0)
    end
    local before = encode_at({ "args" }, args)
    local returned, result = xpcall(function()
      return call_with(func, args)
    end, log_throw)
    local event = returned and { op = op, result = result } or { op = op, threw = true }
    event.args = encode_at({ "args" }, args) ~= before and args or nil
    events[#events + 1] = kit.decode(kit.encode(event)) -- A copy, as the function may go on to change what it gave.
    if not returned then
      kit.refuse("threw")
    end
  end

  function engine.checkpoint()
    local drained = events
    events = {}
    return { views = { events = drained } }
  end

  return engine
end

-- Recording ----------------------------------------------------------------------------------------------------------

local NO_SUCH_FILE = 2

--- Whether it is a regular file with something in it. Opening a pipe to read would wait for ever.
local function has_contents(path)
  local appending = io.open(path, "ab")
  local file = appending or io.open(path, "rb")
  if not file then
    return false
  end
  local size = file:seek("end") or 0
  local is_file = appending or file:seek("set") and file:read(1) -- A folder cannot be read.
  file:close()
  return size > 0 and is_file
end

--- Gives the reason if it fails.
local function set_aside(path)
  local stem, extension = match(path, "^(.*[^/\\.])(%.[^/\\.]*)$")
  for number = 1, math.huge do
    local aside = format("%s.%d%s", stem or path, number, extension or "")
    -- Renaming a thing to itself is Lua's only way to ask whether it exists, whatever it is.
    local is_taken, why, code = os.rename(aside, aside)
    if code == NO_SUCH_FILE then
      return (select(2, os.rename(path, aside)))
    elseif not is_taken then
      return why
    end
  end
end

--- A file of calls, each on disk before the engine gets it. It never raises an error: its first failure closes it.
local PlayLog = {}
PlayLog.__index = PlayLog

function PlayLog.open(path)
  local log, why = setmetatable({ path = path }, PlayLog), has_contents(path) and set_aside(path)
  if not why then
    log.file, why = io.open(path, "ab")
  end
  if not log.file then
    log:complain(sub(why, 1, #path + 2) == path .. ": " and sub(why, #path + 3) or why)
  end
  return log
end

function PlayLog:complain(why)
  io.stderr:write("stopped recording to ", self.path, ": ", tostring(why), "\n")
end

function PlayLog:write(text)
  local written, why = self.file:write(text)
  if written then
    written, why = self.file:flush()
  end
  if not written then
    self:close(why)
  end
end

function PlayLog:close(why)
  self:end_line()
  if self.file then
    local _, unclosed = self.file:close()
    self.file, why = nil, why or unclosed
    if why then
      self:complain(why)
    end
  end
end

function PlayLog:begin_line(method, params)
  self:end_line() -- A call may come from inside another.
  if self.file then
    local written, text = pcall(encode_at, {}, params, true)
    if written then
      self:write('{"method":"' .. method .. '","params":' .. text)
      self.is_line_open = self.file ~= nil
    else
      self:close(text)
    end
  end
end

function PlayLog:end_line(result)
  if not self.is_line_open then
    return
  end
  self.is_line_open = false
  local written, text = true, nil
  if result then
    written, text = pcall(kit.encode, result)
  end
  self:write(written and text and ',"result":' .. text .. "}\n" or "}\n")
  if not written then
    self:close(text)
  end
end

--- A copy of a view that is a string or a list with something in it, as the engine may use the same table again.
local function items_of(view)
  if type(view) ~= "table" or shapes[view] == "object" then
    return type(view) == "string" and view ~= "" and view or nil
  end
  local meta, items = debug.getmetatable(view) or {}, {}
  if rawget(meta, "__view") then
    return (items_of(meta.__view(view))) -- Not a tail call, which a cycle would repeat for ever.
  end
  for key, item in (rawget(meta, "__pairs") or pairs)(view) do
    items[key] = item
  end
  local count, stray = count_and_stray_key(items)
  return count > 0 and type(stray) == "nil" and items or nil
end

local function joined(parts)
  if type(parts[1]) == "string" then
    return concat(parts)
  end
  local items = {}
  for _, part in ipairs(parts) do
    for index = 1, #part do
      items[#items + 1] = part[index]
    end
  end
  return items
end

local function shallow_copy(members)
  local copy = {}
  for key, member in pairs(members) do
    copy[key] = member
  end
  return copy
end

--- What a recorder's own looks have drained, and the game has yet to get: by channel, a list of parts.
local Streams = {}
Streams.__index = Streams

function Streams:hold(views, engine)
  local filled, again = {}, nil
  for name, view in pairs(views) do
    filled[name] = self.is_stream[name] ~= false and items_of(view) or nil
  end
  for name, items in pairs(filled) do
    if self.is_stream[name] == nil then
      again = again or engine:checkpoint().views
      self.is_stream[name] = not items_of(again[name])
    end
    if self.is_stream[name] then
      self.held[name] = self.held[name] or {}
      table.insert(self.held[name], items)
    end
  end
end

function Streams:hand_over(result)
  if next(self.held) == nil then
    return result
  end
  local handed = shallow_copy(result)
  handed.views = shallow_copy(result.views)
  for name, parts in pairs(self.held) do
    parts[#parts + 1] = items_of(result.views[name])
    handed.views[name] = joined(parts)
  end
  self.held = {}
  return handed
end

--- Options and arguments are objects, even when the game passes `{}` or nothing.
local function as_object(members)
  local is_empty = members == nil or type(members) == "table" and next(members) == nil and not getmetatable(members)
  return is_empty and kit.object() or members
end

--- Wraps an engine, for a game to call in its place, and writes each call to a play log at `path`.
--- The views are written after a start and then `settings.every` so many steps; 0 is never. What that drains from a
--- stream is handed to the game at its next checkpoint. An earlier log is renamed, as to play.1.jsonl.
--- If the log cannot be written, it says so on stderr and the game goes on. Call its `close` at the end.
function kit.record(engine, path, settings)
  check_engine(engine)
  local log, every = PlayLog.open(path), settings and settings.every or 60
  local streams = setmetatable({ is_stream = {}, held = {} }, Streams)
  local steps_since_views, is_look_due = 0, false
  local recorder =
    { name = engine.name, version = engine.version, implements = engine.implements, features = engine.features }

  local function logged(method, params, action)
    log:begin_line(method, params)
    local done, result = xpcall(action, log_fault)
    if not done then
      local is_outcome = METHODS[method].may_refuse and kit.is_refusal(result)
      log:end_line(is_outcome and { ok = false, reason = result.reason })
      error(result, 0)
    end
    log:end_line(method ~= "tick" and (method == "checkpoint" and result or { ok = true }))
    return result
  end

  local function logged_checkpoint()
    steps_since_views, is_look_due = 0, false
    return logged("checkpoint", kit.object(), function()
      return engine:checkpoint()
    end)
  end

  local function look()
    if every > 0 and log.file then
      local done, why = pcall(function()
        streams:hold(logged_checkpoint().views, engine)
      end)
      if not done then
        log:close(why)
      end
    end
  end

  --- A look waits for the next call, so that the game has had its turn at what the last one gave.
  local function call(method, params, action)
    if is_look_due then
      look()
    end
    logged(method, params, action)
  end

  local function start(method, params, action)
    call(method, params, action)
    streams.held, is_look_due = {}, true
  end

  function recorder.new_game(_, options)
    start("newGame", { options = as_object(options) }, function()
      engine:new_game(options)
    end)
  end

  function recorder.command(_, op, args)
    call("command", { op = op, args = as_object(args) }, function()
      engine:command(op, args)
    end)
  end

  function recorder.tick(_, dt, input)
    call("tick", { dt = dt, times = 1, input = input }, function()
      engine:tick(dt, input)
    end)
    steps_since_views = steps_since_views + 1
    is_look_due = steps_since_views >= every
  end

  function recorder.checkpoint()
    return streams:hand_over(logged_checkpoint())
  end

  if engine.load then
    function recorder.load(_, data, name, options)
      start("load", { data = to_base64(data, "a save"), name = name or "", options = as_object(options) }, function()
        engine:load(data, name, options)
      end)
    end
  end

  for _, method in ipairs({ "save", "screenshot" }) do
    recorder[method] = engine[method] and function()
      return engine[method](engine)
    end
  end

  --- Writes the last views, and closes the log. Later calls only reach the engine.
  function recorder.close()
    if is_look_due or steps_since_views > 0 then
      look()
    end
    log:close()
  end

  return setmetatable(recorder, { __close = recorder.close })
end

return kit
