# An awkward engine, which the tests put in place of the starter's.
extends SceneTree

const Kit = preload("kit.gd")


class Animal:
	var legs := 2


class Bird:
	extends Animal
	export var wings := 3
	var nothing = null
	var _private := Vector2(0.5, 1)


class Walker:
	extends Node2D
	var gold := 1


class Unit:
	var hp := 1

	func is_alive():
		return hp > 0


class Heir:
	extends Unit
	var gold := 2


class Miser:
	extends Unit
	var _gold := 2


class Shelf:
	var items := [1]
	var gold := 2

	func _iter_init(_state):
		return false


class Purse:
	var items := [1]
	var _gold := 2

	func _iter_init(_state):
		return false


class Item:
	extends Resource
	var gold := 2


class Awkward:
	var events := []
	var looks := 0
	var hangs_in_checkpoint := false
	var world := {}
	var inputs := []
	var loaded: PoolByteArray
	var extra = null
	var node := Walker.new()
	var cycle := []

	func about():
		return {"name": "awkward", "version": "1", "features": []}

	func new_game(_options):
		inputs = []
		events = []
		return Kit.accept()

	func load_game(data, file_name, _options):
		if file_name == "refuse":
			return Kit.refuse("not a save")
		events = []
		loaded = data
		return Kit.accept()

	func screenshot():
		return ["image/png", loaded]

	func tick(_dt, input):
		if input is String:
			assert(input != "panic", "out of cheese")
			if input == "refuse":
				return Kit.refuse("paused")
			if input == "helperDies":
				die()
			if input == "hang":
				OS.delay_msec(600000)
		inputs.append(input)
		return Kit.accept()

	func command(op, args):
		match op:
			"print":
				printraw("stray print")
			"quote":
				return Kit.refuse(args.text)
			"integer":
				return Kit.refuse(str(args.n))
			"scribble":
				args.text = "scribbled"
			"note":
				note_awkwardly(6)
			"flood":
				for count in 1000000:
					Kit.note("count", count)
			"value":
				extra = make_value(args.kind)
			"emit":
				events.append(args.text)
			"looks":
				return Kit.refuse(str(looks))
			"hang":
				OS.delay_msec(600000)
			"hangInCheckpoint":
				hangs_in_checkpoint = true
			"helperDies":
				die()
			"noOutcome":
				return null
			"viewDies":
				extra = op
			"doubles":
				extra = convert_doubles(args.numbers, Marshalls.base64_to_raw(args.bytes))
			_:
				extra = unwritable(op)
				assert(extra != null, "out of cheese")
		return Kit.accept()

	func die():
		return inputs[inputs.size()]

	func nested(depth):
		var value = 1
		for _level in depth:
			value = [value]
		return value

	func make_value(kind):
		var unit := Unit.new()
		var marked := Unit.new()
		marked.set_meta("_gold", 2)
		world["units"] = [{"world": world}]
		cycle.clear()
		cycle.append(cycle)
		var values := {
			"privateField": [Miser.new()],
			"inheritedField": [Heir.new()],
			"hiddenMember": [marked],
			"symbolKey": [{unit: 2}],
			"computedMember": [unit],
			"collectionWithField": [Shelf.new()],
			"collectionWithPrivateField": [Purse.new()],
			"nestedNonFinite": {"a": [{"b": NAN}, [INF, -INF]]},
			"nestedIntegers": {"a": [{"b": (1 << 53) + 1}, [1 << 63, 1 << 53]]},
			"sharedTwice": [unit, unit],
			"deep": nested(50),
			"cycle": world,
			"listCycle": cycle,
			"sameKeys": [{1: 1, "1": 2}],
			"function": [funcref(self, "die")],
		}
		return values[kind]

	func unwritable(op):
		var marked := Animal.new()
		marked.set_meta("gold", 1)
		var values := {
			"node": node,
			"builtIn": RandomNumberGenerator.new(),
			"metadata": marked,
			"handle": RID(),
			"vectorKey": {Vector2(1, 2): 3},
			"sameKeys": {1: 1, "1": 2},
			"surrogate": char(0xD800),
			"tooDeep": nested(600),
		}
		return values.get(op)

	# Each direction alone, against the bits, so that two mistakes cannot cancel.
	func convert_doubles(numbers, bytes):
		var read := StreamPeerBuffer.new()
		for number in numbers:
			read.put_double(number)
		var source := StreamPeerBuffer.new()
		source.data_array = bytes
		var written := []
		while source.get_available_bytes() > 0:
			written.append(source.get_double())
		return {"read": Marshalls.raw_to_base64(read.data_array), "written": written}

	func note_awkwardly(depth):
		if depth > 0:
			note_awkwardly(depth - 1)
			return
		var items := [1]
		Kit.note("list", items)
		items.append(2)
		Kit.note("exact", [NAN, "18446744073709551615"])
		Kit.note("unwritable", node)

	func checkpoint():
		if hangs_in_checkpoint:
			OS.delay_msec(600000)
		looks += 1
		var shown = extra
		extra = null
		if shown != null:
			return {"views": {"extra": die() if shown is String and shown == "viewDies" else shown}}
		var numbers := {
			"nonFinite": [NAN, INF, -INF],
			# GDScript has no unsigned integer, so the last can only be text.
			"integers": [1 << 53, (1 << 53) + 1, 1 << 63, "18446744073709551615"],
			"singles": PoolRealArray([0.1, NAN]),
			"doubles": [1234.5, pow(2, 53) + 2, pow(2, 60), 1e21, pow(2, -1074)],
		}
		var sword := Item.new()
		sword.resource_name = "sword"
		sword.set_meta("_edit_lock_", true)
		var fields := {
			"resources": [Item.new(), sword],
			"bird": Bird.new(),
			"absent": node.get_parent(),
			"byId": {4: PoolByteArray([5])},
			"path": NodePath("a/b"),
			"controls": char(1) + char(11),
			"flat": [Rect2(0.1, 2, 3, 4), Transform2D(Vector2(1, 2), Vector2(3, 4), Vector2(5, 6))],
			"solid": [AABB(Vector3(1, 2, 3), Vector3(4, 5, 6)), Transform.IDENTITY],
			"fours": [Plane(1, 2, 3, 4), Quat(1, 2, 3, 4), PoolColorArray([Color(1, 2, 3, 4)])],
		}
		var views := {"numbers": numbers, "fields": fields, "inputs": inputs, "title": "awkward"}
		views["events"] = events
		views["transcript"] = PoolStringArray(events).join("")
		events = []
		return {"views": views, "caveats": ["awkward"]}


func _initialize():
	var words := Array(OS.get_cmdline_args())
	var awkward := Awkward.new()
	var engine: Object = awkward
	var log_at := words.find("engine.gd") + 1
	if words.size() == log_at + 1:
		engine = Kit.Recorder.new(awkward, words[log_at])
	elif words.size() > log_at + 1:
		engine = Kit.Recorder.new(awkward, words[log_at], int(words[log_at + 1]))
	if words.back() == "odd":
		engine.new_game({"seed": 1})
		engine.command("scribble", {"text": [NAN, INF, -INF, "NaN"]})
		engine.tick(NAN, [-INF])
		quit(0)
	else:
		quit(Kit.serve(engine))
	if engine != awkward:
		engine.close()
	awkward.node.free()
	awkward.cycle.clear()
	awkward.world.clear()
