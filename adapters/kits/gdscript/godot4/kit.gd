# The engine-harness protocol loop for Godot 4, in one file. Pass your engine to `serve`.
# NOT RUN: this is written for Godot 4.5 or later from its class reference, and only linted.
#
# An engine is any object with these methods. An outcome is `accept()`, `refuse()` or `fault()`.
#   new_game(options)     Replace the whole game, undrained output included. Give an outcome.
#   command(op, args)     Apply one of the game's own commands. Give an outcome.
#   tick(dt, input)       Advance one step. `input` is null unless the scenario has one. Likewise.
#   checkpoint()          Give {"views": {...}}, and any "caveats". Only drain the streams.
# These are optional:
#   about()               Give {"name": ..., "version": ...}, and any "implements" and "features".
#   save_game()           Give the bytes that `load_game` accepts.
#   load_game(data, file_name, options)    Replace the whole game with a save. Give an outcome.
#   screenshot()          Give [media_type, bytes].
# gdlint: disable=max-file-lines
extends RefCounted

const PARSE_ERROR = -32700
const DECLINED = -32601
const FAULT = -32603
# A message may nest this deep. At two calls a level, that fits GDScript's stack of 1024.
const MAX_DEPTH = 500
# The notes are kept under this name in the metadata of Engine, which any script can reach.
const NOTES = "harness_notes"

static var _script_errors: _ScriptErrors


# As the kit loads, so that an error in an engine's `_init` is seen too.
static func _static_init() -> void:
	_script_errors = _ScriptErrors.new()
	if OS.has_environment("HARNESS_CONNECT"):
		OS.add_logger(_script_errors)


# Answers the harness on its socket until that closes. Gives the exit code, for `quit`.
static func serve(engine: Object) -> int:
	var address := OS.get_environment("HARNESS_CONNECT")
	if address == "":
		printerr('HARNESS_CONNECT is not set. Give this engine "socket": true in harness.json.')
		return 1
	var wire := _Wire.new()
	var problem := wire.open(address, OS.get_environment("HARNESS_TOKEN"))
	OS.unset_environment("HARNESS_CONNECT")
	OS.unset_environment("HARNESS_TOKEN")
	if problem == "" and not (OS.is_debug_build() and Engine.print_error_messages):
		problem = "Script errors would go unseen. Use a debug build, with disable_stderr off."
	if problem == "":
		var server := _Server.new(engine, _script_errors)
		var line = wire.read_line()
		while line != null:
			if line.begins_with("{"):
				wire.write_line(server.answer(line))
			line = wire.read_line()
	else:
		printerr(problem)
	_Notes.take()
	OS.remove_logger(_script_errors)
	return 0 if problem == "" else 1


# Makes an engine of the functions in an object's script, but for those that start with `_`.
# A command's op names one in any case style, and its "args" lists the arguments. Each call is an
# item of the view "events". A script error, a `fault()` or a bad argument is the refusal "threw".
static func functions(library: Object) -> Object:
	return _Functions.new(library)


static func accept() -> Dictionary:
	return {"ok": true}


# The game's rules say no.
static func refuse(reason: String) -> Dictionary:
	return {"ok": false, "reason": reason}


# Something is wrong, as where another language would throw.
static func fault(message: String) -> Dictionary:
	return _Calls.error(FAULT, message)


# Records a value from inside a step, for `harness explain`, if the harness has asked.
static func note(name: String, value) -> void:
	if Engine.has_meta(NOTES):
		Engine.get_meta(NOTES).keep(name, value)


# Gives exact JSON, by the rules for views. Where there is none, says why and gives null.
static func encode(value):
	var writer := _Writer.new()
	var text := writer.write(value)
	if text == "":
		push_error(writer.problem)
		return null
	return text


# Reads JSON exactly: 1 is an int, and 1.0 a float. Gives null if the text is not JSON.
static func decode(text: String):
	return _Reader.new().read(text)


# Converts between doubles and decimals exactly, which Godot does in neither direction.
class _Decimal:
	const LIMB = 1000000000
	const HIDDEN_BIT = 1 << 52
	const INFINITY_BITS = 0x7FF << 52
	# 2^27 + 1, which splits a double into halves whose products are exact.
	const SPLITTER = 134217729.0

	var _bytes := StreamPeerBuffer.new()
	# The powers of ten that a double holds exactly.
	var _tens := [1.0]

	func _init() -> void:
		while _tens.size() <= 22:
			_tens.append(_tens[-1] * 10.0)

	# Gives 17 or 18 digits of a finite number, less the zeros at their end.
	func write(number: float) -> String:
		if number <= 0.0:
			if number < 0.0:
				return "-" + write(-number)
			return "0.0" if _bits_of(number) == 0 else "-0.0"
		if number < 0.0001 or number >= 1e15:
			var exact := _expand(_bits_of(number), false)
			var rest: String = exact.digits.substr(1, 17).rstrip("0")
			return "%s.%se%d" % [exact.digits[0], "0" if rest == "" else rest, exact.point - 1]
		# The margin keeps the logarithm's own rounding from costing a digit.
		var places := 16 - int(floor(log(number) / log(10.0) - 0.001))
		var digits := str(_rounded_product(number, _tens[places]))
		if digits.length() <= places:
			digits = "0".repeat(places + 1 - digits.length()) + digits
		var text := digits.insert(digits.length() - places, ".").rstrip("0")
		return text + "0" if text.ends_with(".") else text

	# Gives the double nearest to digits * 10^exponent, and the even one in a tie.
	func read(all_digits: String, exponent: int) -> float:
		var digits := all_digits.lstrip("0")
		var point := digits.length() + exponent
		digits = digits.rstrip("0")
		if digits == "" or point < -323:
			return 0.0
		if point > 309:
			return INF
		var head := digits.substr(0, 18)
		var power := point - head.length()
		var guess := int(head) * 1.0  # Godot 3.2's float() would round it to 32 bits.
		if digits.length() <= 15 and abs(power) <= 22:
			return guess * _tens[power] if power >= 0 else guess / _tens[-power]
		# In two factors, as either end of the range is out of the reach of one.
		var half := int(power * 0.5)
		var bits := _bits_of(guess * pow(10.0, half) * pow(10.0, power - half))
		while bits < INFINITY_BITS and _rounds_above(digits, point, bits):
			bits += 1
		while bits > 0 and not _rounds_above(digits, point, bits - 1):
			bits -= 1
		_bytes.seek(0)
		_bytes.put_64(bits)
		_bytes.seek(0)
		return _bytes.get_double()

	func _bits_of(number: float) -> int:
		_bytes.seek(0)
		_bytes.put_double(number)
		_bytes.seek(0)
		return _bytes.get_64()

	# Dekker's product: what `a * b` rounds away is found, and added back as an integer.
	func _rounded_product(a: float, b: float) -> int:
		var a_high := a * SPLITTER - (a * SPLITTER - a)
		var b_high := b * SPLITTER - (b * SPLITTER - b)
		var a_low := a - a_high
		var b_low := b - b_high
		var lost := a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low
		return int(a * b) + int(round(lost))

	# Whether 0.digits * 10^point rounds to a double above the one with these bits.
	func _rounds_above(digits: String, point: int, bits: int) -> bool:
		var halfway := _expand(bits, true)
		if point != halfway.point:
			return point > halfway.point
		return (bits & 1) == 1 if digits == halfway.digits else digits > halfway.digits

	# Gives a positive double, or the point halfway to the next, in full as 0.digits * 10^point.
	func _expand(bits: int, halfway: bool) -> Dictionary:
		var subnormal := bits < HIDDEN_BIT
		var mantissa := bits if subnormal else bits % HIDDEN_BIT + HIDDEN_BIT
		var twos := -1075 if subnormal else (bits >> 52) - 1076
		# A division by 2 is a multiplication by 5 and a move of the point.
		var whole := 2 * mantissa + int(halfway)
		var digits := _times_power(whole, 2, twos) if twos > 0 else _times_power(whole, 5, -twos)
		return {"digits": digits.rstrip("0"), "point": digits.length() + (0 if twos > 0 else twos)}

	# Gives the digits of whole * base^count, by long multiplication.
	func _times_power(whole: int, base: int, count: int) -> String:
		@warning_ignore("integer_division")
		var limbs := [whole % LIMB, whole / LIMB]
		while count > 0:
			var factor := 1
			while count > 0 and factor * base < LIMB:
				factor *= base
				count -= 1
			var carry := 0
			for index in limbs.size():
				carry += limbs[index] * factor
				limbs[index] = carry % LIMB
				carry /= LIMB
			if carry > 0:
				limbs.append(carry)
		var digits := ""
		for limb in limbs:
			digits = str(LIMB + limb).substr(1, 9) + digits
		return digits.lstrip("0")


# Tells one object, Array or Dictionary from an equal one.
class _Identity:
	static func same(one, other) -> bool:
		return typeof(one) >= TYPE_OBJECT and is_same(one, other)

	static func copy(items):
		return items if items is String else items.duplicate()


# Writes a value whole as JSON, or says what would be lost.
class _Writer:
	const MAX_EXACT = 1 << 53
	const FIELDS = {
		TYPE_VECTOR2: ["x", "y"],
		TYPE_VECTOR2I: ["x", "y"],
		TYPE_VECTOR3: ["x", "y", "z"],
		TYPE_VECTOR3I: ["x", "y", "z"],
		TYPE_VECTOR4: ["x", "y", "z", "w"],
		TYPE_VECTOR4I: ["x", "y", "z", "w"],
		TYPE_RECT2: ["position", "size"],
		TYPE_RECT2I: ["position", "size"],
		TYPE_AABB: ["position", "size"],
		TYPE_PLANE: ["normal", "d"],
		TYPE_QUATERNION: ["x", "y", "z", "w"],
		TYPE_BASIS: ["x", "y", "z"],
		TYPE_TRANSFORM2D: ["x", "y", "origin"],
		TYPE_TRANSFORM3D: ["basis", "origin"],
		TYPE_PROJECTION: ["x", "y", "z", "w"],
		TYPE_COLOR: ["r", "g", "b", "a"],
	}
	const TEXTS = [TYPE_STRING, TYPE_STRING_NAME, TYPE_NODE_PATH]
	# Any other class has state of its own, such as a node's position and children.
	const PLAIN_CLASSES = ["Object", "RefCounted", "Resource"]
	const EDITOR_METADATA = ["_edit_", "_editor_", "__editor", "_custom_type_script"]
	# A cycle is looked for only at every so many levels, which ordinary views never reach.
	const LEVELS_BETWEEN_LOOKS = 16
	const MAX_KEYS_SHOWN = 40

	# Why `write` last gave "".
	var problem := ""
	# Whether NaN, the infinities and big integers are bare tokens, as in the params of a play log.
	var as_given := false
	# The keys that lead to the problem, innermost first, and how many of the outermost count.
	var _path := []
	var _problem_depth := MAX_DEPTH
	# By depth, the values that are being written.
	var _open := {}
	var _decimal := _Decimal.new()
	var _fields_of_scripts := {}

	func write(value) -> String:
		problem = ""
		_path.clear()
		_problem_depth = MAX_DEPTH
		var text := _value(value, 0)
		_open.clear()
		if text == "" and _path.size() > 0:
			var count := _path.size() if _path.size() < _problem_depth else _problem_depth
			var place := ""
			for index in count:
				if index < MAX_KEYS_SHOWN:
					place += "/" + str(_path[-1 - index])
			problem = place + ("/...: " if count > MAX_KEYS_SHOWN else ": ") + problem
		return text

	func _fail(why: String) -> String:
		problem = why
		return ""

	func _value(value, depth: int) -> String:
		var type := typeof(value)
		var text: String
		if type == TYPE_FLOAT:
			text = _float(value)
		elif type == TYPE_INT:
			text = str(value) if value >= -MAX_EXACT and value <= MAX_EXACT else _token(str(value))
		elif type in TEXTS:
			text = _string(str(value))
		elif type == TYPE_BOOL:
			text = "true" if value else "false"
		elif type == TYPE_NIL:
			text = "null"
		else:
			text = _holder(value, type, depth)
		return text

	func _holder(value, type: int, depth: int) -> String:
		var text := ""
		_open[depth] = value
		if depth > 0 and depth % LEVELS_BETWEEN_LOOKS == 0 and _has_cycle(depth):
			text = _fail("this is inside itself; break the cycle, for example with an id")
		elif depth >= MAX_DEPTH:
			text = _fail("this nests over %d levels deep; write a chain as a list" % MAX_DEPTH)
		elif type == TYPE_DICTIONARY:
			text = _members(value, value.keys(), depth + 1)
		elif type >= TYPE_ARRAY:  # The packed arrays come after it.
			text = _items(value, depth + 1)
		elif type in FIELDS:
			text = _members(value, FIELDS[type], depth + 1)
		elif type != TYPE_OBJECT:
			text = _fail("a handle, such as an RID, has no JSON form; leave it out")
		elif not is_instance_valid(value):
			text = "null" if "null" in str(value) else _fail("this was freed; put null there")
		elif _is_plain(value):
			text = _members(value, _fields(value), depth + 1)
		return text

	func _has_cycle(depth: int) -> bool:
		if not _is_repeat(depth):
			return false
		_problem_depth = 1
		while not _is_repeat(_problem_depth):
			_problem_depth += 1
		return true

	func _is_repeat(depth: int) -> bool:
		for outer in depth:
			if _Identity.same(_open[outer], _open[depth]):
				return true
		return false

	func _token(text: String) -> String:
		return text if as_given else '"' + text + '"'

	func _float(number: float) -> String:
		if is_nan(number):
			return _token("NaN")
		if is_inf(number):
			return _token("Infinity" if number > 0.0 else "-Infinity")
		return _decimal.write(number)

	func _string(text: String) -> String:
		var size := text.length()
		var has_controls := text.strip_escapes().length() < size
		if (has_controls or text.to_utf8_buffer().size() > size) and not _is_unicode(text):
			return _fail("this string has a NUL or a surrogate; write its bytes")
		var escaped := text.replace("\\", "\\\\").replace('"', '\\"')
		if has_controls:
			escaped = escaped.replace("\n", "\\n")
			for code in range(1, 32):
				escaped = escaped.replace(char(code), "\\u%04x" % code)
		return '"' + escaped + '"'

	func _is_unicode(text: String) -> bool:
		for index in text.length():
			var code := text.unicode_at(index)
			if code == 0 or (code >= 0xD800 and code <= 0xDFFF):
				return false
		return true

	func _items(items, depth: int) -> String:
		var parts := []
		for item in items:
			var text := _value(item, depth)
			if text == "":
				_path.append(parts.size())
				return ""
			parts.append(text)
		return "[" + ",".join(PackedStringArray(parts)) + "]"

	func _members(holder, keys: Array, depth: int) -> String:
		var parts := []
		for key in keys:
			if typeof(key) == TYPE_INT:
				if holder.has(str(key)):
					return _fail('two keys are both written "%s"; make all keys strings' % key)
			elif not (key is String or key is StringName):
				return _fail("the key %s has no JSON form; make it a string" % str(key))
			var name := _string(str(key))
			var text := "" if name == "" else _value(holder[key], depth)
			if text == "":
				_path.append(key)
				return ""
			parts.append(name + ":" + text)
		return "{" + ",".join(PackedStringArray(parts)) + "}"

	func _is_plain(object: Object) -> bool:
		var lost := ""
		for name in object.get_meta_list():
			if not _is_from_editor(name):
				lost = "the metadata"
		if not object.get_class() in PLAIN_CLASSES or object.get_script() == null:
			lost = "the built-in state"
		if lost != "":
			problem = "%s of this %s would be lost" % [lost, object.get_class()]
			problem += "; copy what you want into a Dictionary"
		return lost == ""

	func _is_from_editor(metadata_name: String) -> bool:
		for start in EDITOR_METADATA:
			if metadata_name.begins_with(start):
				return true
		return false

	func _fields(object: Object) -> Array:
		var script = object.get_script()
		if not script in _fields_of_scripts:
			var names := []
			for property in object.get_property_list():
				if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
					names.append(property.name)
			_fields_of_scripts[script] = names
		if object is Resource and object.resource_name != "":
			return _fields_of_scripts[script] + ["resource_name"]
		return _fields_of_scripts[script]


# Reads JSON. Godot's own parser makes every number a float, and not always the nearest.
class _Reader:
	const WORDS = {"true": true, "false": false, "null": null}
	const ESCAPES = {'"': 34, "/": 47, "b": 8, "f": 12, "n": 10, "r": 13, "t": 9}
	const DIGITS = "0123456789"
	const SPACES = [" ", "\t", "\r", "\n"]

	# What was wrong with the last text, or "".
	var problem := ""
	var _text := ""
	var _at := 0
	var _decimal := _Decimal.new()

	func read(text: String):
		problem = ""
		_text = text
		_at = 0
		var value = _value(0)
		if _peek() != "":
			_fail("expected the end")
		_text = ""
		return value if problem == "" else null

	func _fail(why: String) -> void:
		if problem == "":
			problem = "%s at character %d" % [why, _at]
		_at = _text.length()

	func _peek() -> String:
		while _text.substr(_at, 1) in SPACES:
			_at += 1
		return _text.substr(_at, 1)

	func _skip(mark: String) -> bool:
		var found := _peek() == mark
		_at += int(found)
		return found

	func _expect(mark: String) -> void:
		if not _skip(mark):
			_fail("expected " + mark)

	func _value(depth: int):
		var first := _peek()
		if first == '"':
			return _string()
		if first != "{" and first != "[":
			return _scalar()
		if depth >= MAX_DEPTH:
			_fail("nested too deep")
			return null
		_at += 1
		if first == "{":
			return _members(depth + 1)
		return _items(depth + 1)

	func _members(depth: int) -> Dictionary:
		var members := {}
		while problem == "" and not _skip("}"):
			if members.size() > 0:
				_expect(",")
			var key := _string()
			_expect(":")
			members[key] = _value(depth)
		return members

	func _items(depth: int) -> Array:
		var items := []
		while problem == "" and not _skip("]"):
			if items.size() > 0:
				_expect(",")
			items.append(_value(depth))
		return items

	func _scalar():
		for word in WORDS:
			if _text.substr(_at, word.length()) == word:
				_at += word.length()
				return WORDS[word]
		return _number()

	func _number():
		var unit := -1 if _take("-", 1) == "-" else 1
		var whole := _digits()
		var fraction := _digits() if _take(".", 1) != "" else ""
		var exponent := _take("+-", 1).lstrip("+") + _digits() if _take("eE", 1) != "" else ""
		if exponent.length() > 10 or (whole.length() > 1 and whole.begins_with("0")):
			_fail("a malformed number ends")
			return null
		if fraction == "" and exponent == "":
			if whole.length() < 19:
				return unit * int(whole)
			var limit := "9223372036854775807" if unit > 0 else "9223372036854775808"
			if whole.length() == 19 and whole <= limit:
				return unit * int(whole.substr(0, 18)) * 10 + unit * int(whole[18])
		return unit * _decimal.read(whole + fraction, int(exponent) - fraction.length())

	func _digits() -> String:
		var digits := _take(DIGITS, _text.length())
		if digits == "":
			_fail("expected a value or a digit")
		return digits

	# Moves past up to `limit` characters of those given, and gives them.
	func _take(characters: String, limit: int) -> String:
		var start := _at
		while _at < _text.length() and _at - start < limit and _text[_at] in characters:
			_at += 1
		return _text.substr(start, _at - start)

	func _string() -> String:
		_expect('"')
		var end := _text.find('"', _at)
		while end >= 0 and _is_escaped(end):
			end = _text.find('"', end + 1)
		if end < 0:
			_fail("a string is not closed")
			return ""
		var raw := _text.substr(_at, end - _at)
		_at = end + 1
		if not "\\" in raw:
			return raw
		var parts := []
		for part in raw.split("\\\\"):
			parts.append(_unescape(part))
		return "\\".join(PackedStringArray(parts))

	func _is_escaped(index: int) -> bool:
		var start := index
		while _text[start - 1] == "\\":
			start -= 1
		return (index - start) % 2 == 1

	# Undoes all escapes but that of the backslash.
	func _unescape(raw: String) -> String:
		var parts := []
		var start := 0
		var slash := raw.find("\\")
		while slash >= 0:
			parts.append(raw.substr(start, slash - start))
			var code: int = ESCAPES.get(raw.substr(slash + 1, 1), 0)
			start = slash + 2
			if code == 0:
				code = _code_unit(raw, slash)
				start = slash + 6
			if code >> 10 == 0xD800 >> 10 and _code_unit(raw, start) >> 10 == 0xDC00 >> 10:
				code = 0x10000 + (code - 0xD800) * 1024 + _code_unit(raw, start) - 0xDC00
				start += 6
			if code == 0 or (code >= 0xD800 and code <= 0xDFFF):
				_fail("a String cannot hold %s, in the one that ends" % raw.substr(slash, 6))
				return ""
			parts.append(char(code))
			slash = raw.find("\\", start)
		parts.append(raw.substr(start, raw.length() - start))
		return "".join(PackedStringArray(parts))

	# Gives the number in a Unicode escape, or 0 if there is none.
	func _code_unit(raw: String, slash: int) -> int:
		var hex := "0x" + raw.substr(slash + 2, 4)
		if raw.substr(slash, 2) != "\\u" or hex.length() < 6 or not hex.is_valid_hex_number(true):
			return 0
		return hex.hex_to_int()


class _Notes:
	const MAX_NOTES = 100000
	const MAX_FRAMES = 4

	var _writer := _Writer.new()
	var _kept := []
	var _dropped := 0

	static func start() -> void:
		Engine.set_meta(NOTES, _Notes.new())

	# Stops keeping notes, and gives those so far as JSON.
	static func take() -> String:
		var notes = Engine.get_meta(NOTES) if Engine.has_meta(NOTES) else _Notes.new()
		Engine.set_meta(NOTES, null)
		return notes.as_json()

	func keep(name: String, value) -> void:
		if _kept.size() >= MAX_NOTES:
			_dropped += 1
			return
		var entry := {"name": name, "value": value}
		var places := _places(get_stack())
		if places.size() > 0:
			entry["at"] = places
		var text := _writer.write(entry)
		if text == "":
			entry["value"] = "unwritable: " + _writer.problem
			text = _writer.write(entry)
		_kept.append(text)

	func as_json() -> String:
		var dropped := ',"dropped":%d' % _dropped if _dropped > 0 else ""
		return '{"notes":[' + ",".join(PackedStringArray(_kept)) + "]" + dropped + "}"

	# The stack starts with `keep` and `note`, and is back in the kit once the engine's frames end.
	func _places(stack: Array) -> Array:
		var places := []
		for index in range(2, stack.size()):
			var frame: Dictionary = stack[index]
			if frame.source == stack[0].source or places.size() == MAX_FRAMES:
				break
			places.append("%s:%d" % [ProjectSettings.globalize_path(frame.source), frame.line])
		return places


# A script error ends only the function that it is in: the caller gets a default, and goes on.
# Godot tells its loggers, from any thread.
class _ScriptErrors:
	extends Logger

	var _lock := Mutex.new()
	var _first := ""

	# Gives the first error since the last call, or "".
	func take() -> String:
		_lock.lock()
		var first := _first
		_first = ""
		_lock.unlock()
		return first

	func _log_error(
		function: String,
		file: String,
		line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		error_type: int,
		_script_backtraces: Array[ScriptBacktrace]
	) -> void:
		_lock.lock()
		if error_type == ERROR_TYPE_SCRIPT and _first == "":
			_first = "SCRIPT ERROR: %s: %s%s At: %s:%d" % [function, code, rationale, file, line]
		_lock.unlock()


# Calls an engine's methods, and checks what they give.
class _Calls:
	static func error(code: int, message: String) -> Dictionary:
		return {"ok": false, "error": {"code": code, "message": message}}

	static func failed(given) -> bool:
		return given is Dictionary and given.has("error")

	# Gives what the method does, or else an error. One that has died gives null.
	static func checked(engine: Object, method: String, arguments: Array):
		if not engine.has_method(method):
			return error(DECLINED, "Method not found: " + method)
		var given = engine.callv(method, arguments)
		var wanted := "Kit.accept(), Kit.refuse() or Kit.fault()"
		var fits: bool = given is Dictionary and given.get("ok") is bool
		match method:
			"about":
				wanted = "a Dictionary"
				fits = given is Dictionary
			"checkpoint":
				wanted = '{"views": {...}}'
				fits = given is Dictionary and given.has("views")
			"save_game":
				wanted = "bytes"
				fits = given is PackedByteArray
			"screenshot":
				wanted = "[media_type, bytes]"
				fits = given is Array and given.size() == 2 and given[1] is PackedByteArray
		if fits or failed(given):
			return given
		var causes := "it died, yielded, lacks a return, or takes other arguments"
		return error(FAULT, "%s() did not give %s: %s" % [method, wanted, causes])

	# Marshalls reports an error when it is given nothing.
	static func to_base64(bytes: PackedByteArray) -> String:
		return Marshalls.raw_to_base64(bytes) if bytes.size() > 0 else ""

	static func from_base64(text: String) -> PackedByteArray:
		return Marshalls.base64_to_raw(text) if text != "" else PackedByteArray()


# The engine that `functions` makes.
class _Functions:
	# The server sets this. A script error in a call is that function's throw, and no fault.
	var errors: _ScriptErrors
	var _library: Object
	# By name, each function's parameters.
	var _parameters := {}
	var _events := []
	var _reader := _Reader.new()
	var _writer := _Writer.new()

	func _init(library: Object) -> void:
		_library = library
		var script: Script = library.get_script()
		while script != null:
			for method in script.get_script_method_list():
				var name := str(method.name)
				if not (name[0] in "_@" or name in _parameters):
					_parameters[name] = method.args
			script = script.get_base_script()

	func about() -> Dictionary:
		return {"name": "functions-gdscript"}

	func new_game(_options: Dictionary) -> Dictionary:
		_events = []
		return {"ok": true}

	func tick(_dt: float, _input) -> Dictionary:
		return {"ok": true}

	func checkpoint() -> Dictionary:
		var drained := _events
		_events = []
		return {"views": {"events": drained}}

	func command(op: String, params: Dictionary) -> Dictionary:
		var names := _names_like(op)
		var args = [] if params.get("args") == null else params.args
		var problem := errors.take()
		if names.size() == 0:
			problem = "unknown op: " + op
		elif names.size() > 1:
			problem = op + " names several functions; spell it as the script does"
		elif not args is Array:
			problem = "args must be a list"
		if problem != "":
			return _Calls.error(FAULT, problem)
		var before := _writer.write(args)
		var event := _call(names[0], args)
		event["op"] = op
		if _writer.write(args) != before:
			event["args"] = args
		var text := _writer.write(event)
		if text == "":
			return _Calls.error(FAULT, _writer.problem)
		# A copy, as the function may go on to change what it gave.
		_events.append(_reader.read(text))
		return {"ok": false, "reason": "threw"} if event.has("threw") else {"ok": true}

	func _plain(name: String) -> String:
		return name.replace("_", "").replace("-", "").to_lower()

	func _names_like(op: String) -> Array:
		if op in _parameters:
			return [op]
		var names := []
		for name in _parameters:
			if _plain(name) == _plain(op):
				names.append(name)
		return names

	func _threw(name: String, why: String) -> Dictionary:
		printerr(name + ": " + why)
		return {"threw": true}

	# Through an Expression, since `callv` does not tell its caller that the arguments were wrong.
	func _call(name: String, args: Array) -> Dictionary:
		var inputs := ["library", "method"]
		var values := [_library, name]
		var code := "library.call(method"
		for index in args.size():
			var value = args[index]
			var parameters: Array = _parameters[name]
			var wanted: int = parameters[index].type if index < parameters.size() else TYPE_NIL
			if wanted == TYPE_FLOAT and typeof(value) == TYPE_INT:
				value = value * 1.0  # Godot 3.2's own conversion would round it to 32 bits.
			elif wanted == TYPE_FLOAT and value is String:
				value = {"NaN": NAN, "Infinity": INF, "-Infinity": -INF}.get(value, value)
			# Godot would make an int of 1.5 or of true.
			if wanted in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_STRING] and typeof(value) != wanted:
				return _threw(name, "argument %d has the wrong type" % (index + 1))
			inputs.append("argument%d" % index)
			values.append(value)
			code += ", " + inputs[-1]
		var expression := Expression.new()
		expression.parse(code + ")", PackedStringArray(inputs))
		var result = expression.execute(values, null, false)
		if errors.take() != "":  # Godot has logged it.
			return {"threw": true}
		if expression.has_execute_failed():
			return _threw(name, "it does not take these %d arguments" % args.size())
		return _threw(name, result.error.message) if _is_fault(result) else {"result": result}

	# A function's own result may have a member named "error" too.
	func _is_fault(result) -> bool:
		if not (_Calls.failed(result) and result.error is Dictionary):
			return false
		return result.hash() == _Calls.error(FAULT, str(result.error.get("message"))).hash()


# Turns the text of a request into that of its reply.
class _Server:
	const STEPS_BETWEEN_LOOKS = 64

	var _engine: Object
	var _errors: _ScriptErrors
	var _reader := _Reader.new()
	var _writer := _Writer.new()

	func _init(engine: Object, errors: _ScriptErrors) -> void:
		_engine = engine
		_errors = errors
		if engine is _Functions:
			engine.set("errors", errors)

	func answer(line: String) -> String:
		var request = _reader.read(line)
		var member: String
		if request == null:
			member = _member(_Calls.error(PARSE_ERROR, _reader.problem))
			request = {"id": _id_in(line)}
		elif request.get("method") == "notes":
			member = '"result":' + _switch_notes(request.params.on)
		else:
			member = _member(_dispatch(request.get("method"), request.get("params", {})))
		var died := _errors.take()
		if died != "":
			member = _member(_Calls.error(FAULT, died))
		return '{"jsonrpc":"2.0","id":' + _writer.write(request.get("id")) + "," + member + "}"

	# A request may be JSON, and still hold a string that Godot cannot. Its id comes before that.
	func _id_in(line: String):
		return _reader.read(line.split('"id":', true, 1)[-1].split(",", true, 1)[0])

	func _member(result) -> String:
		if not result is Dictionary or result.size() == 0:
			return _member(_Calls.error(FAULT, "the request lacks something that its method needs"))
		var failed := _Calls.failed(result)
		var text := _writer.write(result.error if failed else result)
		if text == "":
			return _member(_Calls.error(FAULT, _writer.problem))
		return ('"error":' if failed else '"result":') + text

	func _switch_notes(on: bool) -> String:
		if not on:
			return _Notes.take()
		_Notes.start()
		return "null"

	func _dispatch(method: String, params: Dictionary):
		var result = _Calls.error(DECLINED, "Method not found: " + method)
		match method:
			"tick":
				result = _run_steps(params.dt * 1.0, params.times, params.get("input"))
			"checkpoint":
				result = _Calls.checked(_engine, "checkpoint", [])
			"command":
				result = _Calls.checked(_engine, "command", [params.op, params.args])
			"newGame":
				result = _Calls.checked(_engine, "new_game", [params.options])
			"load":
				var data := _Calls.from_base64(params.data)
				result = _Calls.checked(_engine, "load_game", [data, params.name, params.options])
			"save":
				result = _Calls.checked(_engine, "save_game", [])
				if not _Calls.failed(result):
					result = {"data": _Calls.to_base64(result)}
			"screenshot":
				result = _Calls.checked(_engine, "screenshot", [])
				if not _Calls.failed(result):
					result = {"mediaType": result[0], "data": _Calls.to_base64(result[1])}
			"initialize":
				result = _introduce()
		return result

	func _introduce() -> Dictionary:
		var info := {"protocol": 1, "name": "unnamed", "version": "0.0.0", "pipelining": true}
		var about: Dictionary = _Calls.checked(_engine, "about", [])
		if _Calls.failed(about):
			return info if about.error.code == DECLINED else about
		for key in about:
			info[key] = about[key]
		return info

	func _run_steps(dt: float, times: int, input) -> Dictionary:
		for step in times:
			var outcome: Dictionary = _Calls.checked(_engine, "tick", [dt, input])
			if not outcome.ok:
				return outcome
			# A helper that dies in every step of a long tick would fill the disk with its reports.
			var died := _errors.take() if (step + 1) % STEPS_BETWEEN_LOOKS == 0 else ""
			if died != "":
				return _Calls.error(FAULT, died)
		return {"ok": true}


# The socket to the harness, as lines.
class _Wire:
	const CHUNK_BYTES = 65536
	const NEWLINE = 10

	var _peer := StreamPeerTCP.new()
	var _unfinished := StreamPeerBuffer.new()
	var _lines := []
	var _next := 0

	# Gives "", or the reason why it cannot connect.
	func open(address: String, token: String) -> String:
		var failure := "cannot connect to the harness at %s (HARNESS_CONNECT): " % address
		var parts := address.rsplit(":", true, 1)
		if parts.size() < 2 or not parts[1].is_valid_int():
			return failure + "it is not host:port"
		if _peer.connect_to_host(parts[0].lstrip("[").rstrip("]"), int(parts[1])) == OK:
			while _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
				OS.delay_msec(1)
				_peer.poll()
		if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
			return failure + "nothing answers there"
		_peer.set_no_delay(true)
		write_line(token)
		return ""

	# A failure closes the socket, which the next read finds.
	func write_line(line: String) -> void:
		_peer.put_data((line + "\n").to_utf8_buffer())

	# Waits for a line. Gives null once the socket has closed.
	func read_line():
		while _next == _lines.size():
			_lines.clear()
			_next = 0
			# Only `get_data` waits, and it waits for all that it is asked for.
			var first := _peer.get_data(1)
			if first[0] != OK:
				return null
			_split(first[1])
			var available := _peer.get_available_bytes()
			if available > 0:
				_split(_peer.get_data(available if available < CHUNK_BYTES else CHUNK_BYTES)[1])
		_next += 1
		return _lines[_next - 1]

	# Only whole lines are decoded, as a chunk may end inside a character.
	func _split(chunk: PackedByteArray) -> void:
		var end := chunk.rfind(NEWLINE) + 1
		if end > 0:
			_unfinished.put_data(chunk.slice(0, end))
			_lines += Array(_unfinished.data_array.get_string_from_utf8().split("\n", false))
			_unfinished.clear()
		if end < chunk.size():
			_unfinished.put_data(chunk.slice(end))


# The file of a play log.
class _LogFile:
	var _file: FileAccess
	var _written_bytes := 0

	# Sets an earlier log aside. Gives "", or the reason why it cannot record.
	func open(path: String) -> String:
		if _has_contents(path):
			var number := 1
			while _exists(_numbered(path, number)):
				number += 1
			var error := DirAccess.rename_absolute(path, _numbered(path, number))
			if error != OK:
				return "the log that is there cannot be renamed: " + error_string(error)
		_file = FileAccess.open(path, FileAccess.WRITE)
		return "" if _file != null else error_string(FileAccess.get_open_error())

	# Gives whether the text is on disk.
	func write(text: String) -> bool:
		var bytes := text.to_utf8_buffer()
		_written_bytes += bytes.size()
		_file.store_buffer(bytes)
		_file.flush()
		# A flush does not report its failure.
		return _file.get_length() == _written_bytes

	func close() -> void:
		_file.close()

	# A file that cannot be read may have some.
	func _has_contents(path: String) -> bool:
		if not FileAccess.file_exists(path):
			return false
		var earlier := FileAccess.open(path, FileAccess.READ)
		return earlier == null or earlier.get_length() > 0

	func _exists(path: String) -> bool:
		return FileAccess.file_exists(path) or DirAccess.dir_exists_absolute(path)

	func _numbered(path: String, number: int) -> String:
		var has_extension := path.get_file().rfind(".") > 0
		if not has_extension:
			return "%s.%d" % [path, number]
		return "%s.%d.%s" % [path.get_basename(), number, path.get_extension()]


# A game's calls, each on disk before the engine gets it. Its first failure closes it.
class _PlayLog:
	var is_open := false
	var _path: String
	var _file := _LogFile.new()
	var _params_writer := _Writer.new()
	var _result_writer := _Writer.new()
	var _is_line_open := false

	func _init(path: String) -> void:
		_path = path
		_params_writer.as_given = true
		var problem := _file.open(path)
		is_open = problem == ""
		_complain(problem)

	func begin_line(method: String, params: Dictionary) -> void:
		end_line(null)  # A call may come from inside another.
		if not is_open:
			return
		var text := _params_writer.write(params)
		if text == "":
			close(_params_writer.problem)
		else:
			_write('{"method":"' + method + '","params":' + text)
			_is_line_open = is_open

	func end_line(result) -> void:
		if not _is_line_open:
			return
		_is_line_open = false
		var text := "" if result == null else _result_writer.write(result)
		_write("}\n" if text == "" else ',"result":' + text + "}\n")
		if result != null and text == "":
			close(_result_writer.problem)

	func close(why: String = "") -> void:
		end_line(null)
		if is_open:
			is_open = false
			_file.close()
			_complain(why)

	func _write(text: String) -> void:
		if not _file.write(text):
			close("it cannot be written; the disk may be full")

	func _complain(why: String) -> void:
		if why != "":
			printerr("stopped recording to %s: %s" % [_path, why])


# What a recorder's own looks have drained, and the game has yet to get.
class _Streams:
	var _is_stream := {}
	var _held := {}

	# Gives "", or the reason why a second look failed.
	func hold(views: Dictionary, engine: Object) -> String:
		var filled := {}
		for name in views:
			if _is_stream.get(name, true) and _has_items(views[name]):
				filled[name] = _Identity.copy(views[name])  # The engine may use the same one again.
		var again = null
		for name in filled:
			if not name in _is_stream:
				if again == null:
					again = _Calls.checked(engine, "checkpoint", [])
				if _Calls.failed(again):
					return again.error.message
				_is_stream[name] = not _has_items(again.views.get(name))
			if _is_stream[name]:
				_held[name] = _joined(_held[name], filled[name]) if name in _held else filled[name]
		return ""

	func hand_over(result: Dictionary) -> Dictionary:
		if _held.size() == 0 or _Calls.failed(result):
			return result
		var handed := result.duplicate()
		handed["views"] = result.views.duplicate()
		for name in _held:
			var fresh = result.views.get(name)
			handed.views[name] = _joined(_held[name], fresh) if _has_items(fresh) else _held[name]
		drop()
		return handed

	func drop() -> void:
		_held.clear()

	func _has_items(view) -> bool:
		return view != "" if view is String else typeof(view) >= TYPE_ARRAY and view.size() > 0

	# An Array grows in place, as a game that never asks may leave it to grow long.
	func _joined(earlier, later):
		if not earlier is Array and typeof(earlier) == typeof(later):
			return earlier + later
		var items: Array = earlier if earlier is Array else Array(earlier)
		for item in later:
			items.append(item)
		return items


# Wraps an engine, for a game to call in its place, and writes each call to a play log at `path`.
# The views are written after a start and then `every` so many steps; 0 is never. What that drains
# from a stream is handed to the game at its next checkpoint. An earlier log is renamed, as to
# play.1.jsonl. If the log cannot be written, it says so and the game goes on. Close it at the end.
class Recorder:
	var _engine: Object
	var _log: _PlayLog
	var _every: int
	var _streams := _Streams.new()
	var _steps_since_views := 0
	var _is_look_due := false

	func _init(engine: Object, path: String, every: int = 60) -> void:
		_engine = engine
		_log = _PlayLog.new(path)
		_every = every

	func about() -> Dictionary:
		return _Calls.checked(_engine, "about", [])

	func new_game(options: Dictionary) -> Dictionary:
		return _start("newGame", {"options": options}, "new_game", [options])

	func load_game(data: PackedByteArray, file_name: String, options: Dictionary) -> Dictionary:
		var params := {"data": _Calls.to_base64(data), "name": file_name, "options": options}
		return _start("load", params, "load_game", [data, file_name, options])

	func command(op: String, args: Dictionary) -> Dictionary:
		return _play("command", {"op": op, "args": args}, "command", [op, args])

	func tick(dt: float, input = null) -> Dictionary:
		var params := {"dt": dt, "times": 1}
		if input != null:
			params["input"] = input
		var outcome := _play("tick", params, "tick", [dt, input])
		if outcome.ok:
			_steps_since_views += 1
			_is_look_due = _steps_since_views >= _every
		return outcome

	func checkpoint() -> Dictionary:
		return _streams.hand_over(_logged_checkpoint())

	func save_game():
		return _Calls.checked(_engine, "save_game", [])

	func screenshot():
		return _Calls.checked(_engine, "screenshot", [])

	# Writes the last views, and closes the log. Later calls only reach the engine.
	func close() -> void:
		if _is_look_due or _steps_since_views > 0:
			_look()
		_log.close()

	func _start(request: String, params: Dictionary, method: String, given: Array) -> Dictionary:
		var outcome := _play(request, params, method, given)
		if outcome.ok:
			_streams.drop()
			_is_look_due = true
		return outcome

	func _play(request: String, params: Dictionary, method: String, given: Array) -> Dictionary:
		# Only now, so that the game has had its turn at what the last call gave.
		if _is_look_due:
			_look()
		_log.begin_line(request, params)
		var outcome: Dictionary = _Calls.checked(_engine, method, given)
		var is_step: bool = method == "tick" and outcome.ok
		_log.end_line(null if is_step or _Calls.failed(outcome) else outcome)
		return outcome

	func _logged_checkpoint() -> Dictionary:
		_steps_since_views = 0
		_is_look_due = false
		_log.begin_line("checkpoint", {})
		var result: Dictionary = _Calls.checked(_engine, "checkpoint", [])
		_log.end_line(null if _Calls.failed(result) else result)
		return result

	func _look() -> void:
		if _every <= 0 or not _log.is_open:
			return
		var result := _logged_checkpoint()
		if _Calls.failed(result):
			_log.close(result.error.message)
			return
		var problem := _streams.hold(result.views, _engine)
		if problem != "":
			_log.close(problem)
