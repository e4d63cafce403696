# What Godot runs for the harness. Put your own game in the barrel's place.
extends SceneTree

const Kit = preload("kit.gd")


func _initialize() -> void:
	# Godot compiles this file before autoloads exist, so do not `preload` or name the game's classes.
	quit(Kit.serve(load("res://barrel.gd").new()))
