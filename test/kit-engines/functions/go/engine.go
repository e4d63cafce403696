// The functions that test/kit-engines/functions/calls.ts calls.
package main

import (
	"fmt"
	"log"

	"engine/kit"
)

func fill(items []int32, value int64) {
	for index := range items {
		items[index] = int32(value)
		if value < 0 {
			panic("a negative filling")
		}
	}
}

var tally = []int{0}

func main() {
	err := kit.ServeFunctions(kit.Functions{
		"SameInteger": func(n int64) int64 { return n },
		"Halve":       func(x float64) float64 { return x / 2 },
		"DoNothing":   func() { fmt.Println("noise") },
		"Fill":        fill,
		"Unwritable":  func() any { return fill },
		"to_do":       func() int { return 1 },
		"todo":        func() (int, error) { return 2, nil },
		"Tally":       func() []int { tally[0]++; return tally },
		"Divide":      func(a, b int) (int, int, error) { return a / b, a % b, nil },
		"Count":       func(_ string, rest ...int) int { return len(rest) },
	})
	if err != nil {
		log.Fatal(err)
	}
}
