// An awkward engine, which test/kits.test.ts puts in place of the starter's.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/big"
	"os"
	"strconv"
	"time"

	"engine/kit"
)

var earlyLogger = log.New(os.Stdout, "", 0)

type object = map[string]any

type position struct{ X int }

type fields struct {
	position
	NilSlice []int
	NilMap   map[string]int
	Bytes    []byte
	ByID     map[int]string
	Big      big.Int
	Renamed  *int  `json:"renamed"`
	Quoted   int64 `json:"quoted,string"`
	Omitted  int   `json:",omitempty"`
	cache    int   `json:"-"`
	Alone    struct {
		colour
		Cache int `json:"-"`
	}
	Own ownForm
}

type colour int

func (colour) MarshalText() ([]byte, error) { return []byte("red"), nil }

type painted struct {
	colour
	Score int
}

type ownForm painted

func (o ownForm) MarshalJSON() ([]byte, error) { return json.Marshal([]any{o.colour, o.Score}) }

type link struct{ Next *link }

func unwritable(op string) any {
	switch op {
	case "unexported":
		return []struct{ health int }{{1}}
	case "shadowed":
		return struct {
			position
			X int
		}{}
	case "embedded":
		return struct {
			time.Time
			Score int
		}{}
	case "embeddedUnexported":
		return painted{}
	case "embeddedPointer":
		return struct {
			*colour
			Score int
		}{new(colour), 1}
	case "embeddedDeeper":
		return struct{ painted }{}
	case "embeddedInterface":
		return struct {
			json.Marshaler
			Score int
		}{time.Time{}, 1}
	case "notUtf8":
		return "\xff"
	case "cycle":
		cycle := &link{}
		cycle.Next = cycle
		return cycle
	}
	panic("out of cheese")
}

func noteAwkwardly(depth int) {
	if depth > 0 {
		noteAwkwardly(depth - 1)
		return
	}
	list := []int{1}
	kit.Note("list", list)
	list[0] = 2
	kit.Note("exact", []any{math.NaN(), uint64(math.MaxUint64)})
	kit.Note("unwritable", unwritable("cycle"))
}

type awkward struct {
	inputs []kit.Value
	loaded []byte
	extra  any
}

func (a *awkward) NewGame(kit.Value) error {
	a.inputs = nil
	return nil
}

func (a *awkward) Load(data []byte, _ string, _ kit.Value) error {
	a.loaded = data
	return nil
}

func (a *awkward) Screenshot() (string, []byte, error) { return "image/png", a.loaded, nil }

func (a *awkward) Tick(_ float64, input kit.Value) error {
	switch string(input) {
	case `"refuse"`:
		return kit.Refusal("paused")
	case `"panic"`:
		panic("out of cheese")
	}
	a.inputs = append(a.inputs, input)
	return nil
}

func (a *awkward) Command(op string, value kit.Value) error {
	var args object
	if err := value.Decode(&args); err != nil {
		return err
	}
	switch op {
	case "print":
		fmt.Print("stray print")
		earlyLogger.Print("stray log")
	case "quote":
		return fmt.Errorf("wrapped: %w", kit.Refusal(args["text"].(string)))
	case "integer":
		return kit.Refusal(fmt.Sprint(args["n"]))
	case "scribble":
		clear(value)
	case "note":
		noteAwkwardly(6)
	case "flood":
		for count := range 1_000_000 {
			kit.Note("count", count)
		}
	case "surroundings":
		var typed string
		if _, err := fmt.Scanln(&typed); err != nil {
			return err
		}
		return kit.Refusal(typed + os.Getenv("HARNESS_CONNECT") + os.Getenv("HARNESS_TOKEN"))
	default:
		a.extra = unwritable(op)
	}
	return nil
}

func (a *awkward) Checkpoint() (kit.Checkpoint, error) {
	numbers := object{
		"nonFinite": []float64{math.NaN(), math.Inf(1), math.Inf(-1)},
		"integers":  []any{int64(1 << 53), int64(1<<53 + 1), int64(math.MinInt64), uint64(math.MaxUint64)},
		"singles":   []float32{0.1, float32(math.NaN())},
		"doubles":   []float64{1234.5, 1<<53 + 2, 1 << 60, 1e21, 5e-324},
	}
	all := fields{position: position{1}, Bytes: []byte{2}, ByID: map[int]string{3: "three"}, Quoted: 4, cache: 5}
	all.Big.Lsh(big.NewInt(1), 64)
	views := object{"numbers": numbers, "fields": all, "inputs": a.inputs, "extra": a.extra}
	a.extra = nil
	return kit.Checkpoint{Views: views, Caveats: []string{"awkward"}}, nil
}

func main() {
	fmt.Print("banner")
	var engine kit.Engine = &awkward{}
	if len(os.Args) > 1 {
		recorder := kit.Record(engine, os.Args[1])
		defer recorder.Close()
		if len(os.Args) > 2 {
			recorder.Every, _ = strconv.Atoi(os.Args[2])
		}
		engine = recorder
	}
	if err := kit.Serve(engine, kit.Info{Name: "awkward", Version: "1", Features: []string{}}); err != nil {
		log.Fatal(err)
	}
}
