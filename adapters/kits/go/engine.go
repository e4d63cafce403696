// A starter engine: rain fills a barrel, and the water sells for coins. Replace it with your own game.
package main

import (
	"encoding/json"
	"fmt"
	"log"

	"engine/kit"
)

type state struct {
	Rng   uint32  `json:"rng"`
	Water float64 `json:"water"`
	Coins int64   `json:"coins"`
}

type barrel struct {
	state
	events []string
}

func (b *barrel) NewGame(options kit.Value) error {
	var start struct{ Seed uint32 }
	err := options.Decode(&start)
	*b = barrel{state: state{Rng: start.Seed}}
	return err
}

// random is Mulberry32: a number from 0 up to 1.
func (b *barrel) random() float64 {
	b.Rng += 0x6d2b79f5
	t := (b.Rng ^ b.Rng>>15) * (b.Rng | 1)
	t ^= t + (t^t>>7)*(t|61)
	t ^= t >> 14
	kit.Note("draw", t)
	return float64(t) / (1 << 32)
}

func (b *barrel) Tick(dt float64, _ kit.Value) error {
	rain := b.random()
	// The conversion rounds the product. Without it Go may fuse the multiply and the add, as it does on arm64.
	b.Water += float64(rain * dt)
	if rain > 0.9 {
		b.events = append(b.events, "downpour")
	}
	return nil
}

func (b *barrel) Command(op string, args kit.Value) error {
	switch op {
	case "roll":
		pips := 1 + int64(b.random()*6)
		b.Coins += pips
		b.events = append(b.events, fmt.Sprint("rolled ", pips))
	case "sell":
		var sale struct{ Litres int64 }
		if err := args.Decode(&sale); err != nil {
			return err
		}
		if float64(sale.Litres) > b.Water {
			return kit.Refusal("not enough water")
		}
		b.Water -= float64(sale.Litres)
		b.Coins += 3 * sale.Litres
		b.events = append(b.events, fmt.Sprint("sold ", sale.Litres))
	default:
		return fmt.Errorf("unknown op: %s", op)
	}
	return nil
}

func (b *barrel) Checkpoint() (kit.Checkpoint, error) {
	events := b.events
	b.events = nil
	return kit.Checkpoint{Views: map[string]any{"state": b.state, "events": events}}, nil
}

func (b *barrel) Save() ([]byte, error) {
	return json.Marshal(b.state)
}

func (b *barrel) Load(data []byte, _ string, _ kit.Value) error {
	// Pointers tell a missing field from a zero.
	var saved struct {
		Rng   *uint32
		Water *float64
		Coins *int64
	}
	if json.Unmarshal(data, &saved) != nil || saved.Rng == nil || saved.Water == nil || saved.Coins == nil {
		return kit.Refusal("not a save")
	}
	*b = barrel{state: state{*saved.Rng, *saved.Water, *saved.Coins}}
	return nil
}

func main() {
	if err := kit.Serve(&barrel{}, kit.Info{Name: "barrel-go", Version: "0.1.0"}); err != nil {
		log.Fatal(err)
	}
}
