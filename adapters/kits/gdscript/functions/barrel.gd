# A starter engine that serves functions. Replace them with your own.
extends Reference

const Kit = preload("kit.gd")


func add(a: float, b: float) -> float:
	return a + b


func words(text: String):
	if text == "":
		return Kit.fault("the text is empty")
	return text.split(" ")
