# A starter engine that serves functions. Replace them with your own.
# NOT RUN: this is written for Godot 4.5 or later, and only linted.
extends RefCounted

const Kit = preload("kit.gd")


func add(a: float, b: float) -> float:
	return a + b


func words(text: String):
	if text == "":
		return Kit.fault("the text is empty")
	return text.split(" ")
