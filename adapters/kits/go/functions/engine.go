// A starter engine that serves functions. Replace them with your own.
package main

import (
	"errors"
	"log"
	"strings"

	"engine/kit"
)

func add(a, b float64) float64 {
	return a + b
}

func words(text string) ([]string, error) {
	if text == "" {
		return nil, errors.New("the text is empty")
	}
	return strings.Split(text, " "), nil
}

func main() {
	if err := kit.ServeFunctions(kit.Functions{"add": add, "words": words}); err != nil {
		log.Fatal(err)
	}
}
