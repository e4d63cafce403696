// An awkward engine, which test/kits.test.ts puts in place of the starter's.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/big"
	"os"
	"reflect"
	"strconv"
	"strings"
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
	Own    ownForm
	Digits kit.Value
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

type selfish struct{ *selfish }

type unit struct {
	HP int `json:"hp"`
}

type purse struct {
	Gold int `json:"gold"`
}

type Items []int

func makeValue(kind string) any {
	shared := &unit{1}
	switch kind {
	case "privateField":
		return []struct{ HP, gold int }{{1, 2}}
	case "inheritedField":
		return []struct {
			unit
			purse
		}{{unit{1}, purse{2}}}
	case "symbolKey":
		return []any{map[unit]int{{1}: 2}}
	case "computedMember":
		return []unit{{1}}
	case "collectionWithField":
		return []struct {
			Items `json:"items"`
			purse
		}{{Items{1}, purse{2}}}
	case "collectionWithPrivateField":
		return []struct {
			Items
			gold int
		}{{Items{1}, 2}}
	case "nestedNonFinite":
		return object{"a": []any{object{"b": math.NaN()}, []any{math.Inf(1), math.Inf(-1)}}}
	case "nestedIntegers":
		return object{"a": []any{object{"b": int64(1<<53 + 1)}, []int64{math.MinInt64, 1 << 53}}}
	case "sharedTwice":
		return []*unit{shared, shared}
	case "deep":
		var nested any = 1
		for range 50 {
			nested = []any{nested}
		}
		return nested
	case "cycle":
		world := object{}
		world["units"] = []any{object{"world": world}}
		return world
	case "listCycle":
		list := []any{nil}
		list[0] = list
		return list
	case "sameKeys":
		return []any{map[any]int{1: 1, "1": 2}}
	}
	return []any{func() {}}
}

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
	case "embeddedCycle":
		cycle := &selfish{}
		cycle.selfish = cycle
		return cycle
	case "pointerCycle":
		var cycle any
		cycle = &cycle
		return cycle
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
	inputs            []kit.Value
	loaded            []byte
	extra             any
	events            []string
	looks             int
	hangsInCheckpoint bool
}

func (a *awkward) NewGame(kit.Value) error {
	a.inputs, a.events = nil, nil
	return nil
}

func (a *awkward) Load(data []byte, name string, _ kit.Value) error {
	if name == "refuse" {
		return kit.Refusal("not a save")
	}
	a.loaded, a.events = data, nil
	return nil
}

func (a *awkward) Screenshot() (string, []byte, error) { return "image/png", a.loaded, nil }

func (a *awkward) Tick(_ float64, input kit.Value) error {
	switch string(input) {
	case `"refuse"`:
		return kit.Refusal("paused")
	case `"hang"`:
		time.Sleep(time.Hour)
	case `"panic"`:
		panic("out of cheese")
	}
	a.inputs = append(a.inputs, input)
	return nil
}

func (a *awkward) Command(op string, value kit.Value) error {
	if op == "scribble" {
		clear(value)
		return nil
	}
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
	case "value":
		a.extra = makeValue(args["kind"].(string))
	case "emit":
		a.events = append(a.events, args["text"].(string))
	case "looks":
		return kit.Refusal(strconv.Itoa(a.looks))
	case "hang":
		time.Sleep(time.Hour)
	case "hangInCheckpoint":
		a.hangsInCheckpoint = true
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
	if a.hangsInCheckpoint {
		time.Sleep(time.Hour)
	}
	a.looks++
	numbers := object{
		"nonFinite": []float64{math.NaN(), math.Inf(1), math.Inf(-1)},
		"integers":  []any{int64(1 << 53), int64(1<<53 + 1), int64(math.MinInt64), uint64(math.MaxUint64)},
		"singles":   []float32{0.1, float32(math.NaN())},
		"doubles":   []float64{1234.5, 1<<53 + 2, 1 << 60, 1e21, 5e-324},
	}
	all := fields{position: position{1}, Bytes: []byte{2}, ByID: map[int]string{3: "three"}, Quoted: 4, cache: 5}
	all.Digits = kit.Value(`[19.990, 0.0, 0.10000000000000001, 0.1000000000000000000001, 1e999, 1e-999]`)
	all.Big.Lsh(big.NewInt(1), 64)
	views := object{"numbers": numbers, "fields": all, "inputs": a.inputs, "extra": a.extra}
	views["title"], views["events"], views["transcript"] = "awkward", a.events, strings.Join(a.events, "")
	a.extra, a.events = nil, a.events[:0] // Later events overwrite these.
	return kit.Checkpoint{Views: views, Caveats: []string{"awkward"}}, nil
}

func playOddly(game kit.Engine) {
	game.NewGame(kit.Value("{\n\"seed\": 1\n}"))
	game.Command("scribble", kit.Value(`{"text":[NaN,Infinity,-Infinity,"NaN"]}`))
	game.Tick(math.NaN(), kit.Value("[-Infinity]"))
}

// chatty has a stream of each type that the recorder must hand back as it is.
type chatty struct {
	awkward
	steps []int
}

type speech string

func (c *chatty) Tick(dt float64, _ kit.Value) error {
	c.steps = append(c.steps, int(dt))
	return nil
}

func (c *chatty) Checkpoint() (kit.Checkpoint, error) {
	steps := append(Items{}, c.steps...)
	text, _ := json.Marshal(steps)
	views := object{"named": steps, "pointer": &steps, "value": kit.Value(text), "raw": json.RawMessage(text)}
	if len(steps) > 0 {
		views["sometimes"] = speech(strings.Repeat(".", len(steps)))
	}
	c.steps = nil
	return kit.Checkpoint{Views: views}, nil
}

func compareTypes(path string) {
	play := func(game kit.Engine) object {
		for step := range 5 {
			game.Tick(float64(step), nil)
		}
		checkpoint, _ := game.Checkpoint()
		return checkpoint.Views
	}
	recorder := kit.Record(&chatty{}, path)
	recorder.Every = 2
	if plain, recorded := play(&chatty{}), play(recorder); !reflect.DeepEqual(plain, recorded) {
		log.Fatalf("%#v\n%#v", plain, recorded)
	}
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
		if len(os.Args) > 3 {
			compareTypes(os.DevNull)
			playOddly(recorder)
			return
		}
		engine = recorder
	}
	if err := kit.Serve(engine, kit.Info{Name: "awkward", Version: "1", Features: []string{}}); err != nil {
		log.Fatal(err)
	}
}
