# The functions that test/kit-engines/functions/calls.ts calls.
extends Reference

var _tally := [0]


static func same_integer(n: int) -> int:
	return n


func halve(x: float) -> float:
	return x / 2


func do_nothing() -> void:
	print("noise")


func fill(items: Array, value: int) -> void:
	for index in items.size():
		items[index] = value
		if value < 0:
			_die()
			return


func unwritable():
	return RID()


func to_do() -> int:
	return 1


func todo() -> int:
	return 2


func tally() -> Array:
	_tally[0] += 1
	return _tally


func same(value = "default"):
	return value


func _die():
	return {}["a negative filling"]
