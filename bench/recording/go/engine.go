// A game loop for bench/recording.js. Given FRAMES [LOG], it prints each frame's milliseconds.
package main

import (
	"fmt"
	"os"
	"strconv"
	"time"

	"engine/kit"
)

type unit struct {
	ID int     `json:"id"`
	X  float64 `json:"x"`
	Y  float64 `json:"y"`
	HP int     `json:"hp"`
}

type crowd []unit

func (crowd) NewGame(kit.Value) error         { return nil }
func (crowd) Command(string, kit.Value) error { return nil }
func (crowd) Tick(float64, kit.Value) error   { return nil }

func (units crowd) Checkpoint() (kit.Checkpoint, error) {
	return kit.Checkpoint{Views: map[string]any{"units": units}}, nil
}

func main() {
	var units crowd
	for id := range 360 {
		units = append(units, unit{id, float64(id) / 7, float64(id) / 13, 100})
	}
	var game kit.Engine = units
	if len(os.Args) > 2 {
		recorder := kit.Record(game, os.Args[2])
		defer recorder.Close()
		game = recorder
	}
	frames, _ := strconv.Atoi(os.Args[1])
	var times []byte
	game.NewGame(nil)
	for frame := range frames {
		began := time.Now()
		if frame%60 == 30 {
			game.Command("jump", kit.Value(`{"height":2}`))
		}
		game.Tick(1.0/60, fmt.Appendf(nil, `{"aim":%v,"fire":true}`, float64(frame)/7))
		times = fmt.Appendln(times, time.Since(began).Seconds()*1000)
	}
	os.Stdout.Write(times)
}
