# What Godot runs for the harness. Put your own script in the barrel's place.
# NOT RUN: this is written for Godot 4.5 or later from its source, and only linted.
extends SceneTree

const Kit = preload("kit.gd")


func _initialize() -> void:
	# The root enters the tree only after this call. Until then, no node gets its `_ready`.
	if not root.is_node_ready():
		await root.ready
	# Godot compiles this file before autoloads exist, so do not `preload` or name the game's classes.
	quit(Kit.serve(Kit.functions(load("res://barrel.gd").new())))
