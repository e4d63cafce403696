// Package harnesstrace is the runtime of a value trace; see ../README.md.
package harnesstrace

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

const items = 8

var (
	folder  = os.Getenv("HARNESS_TRACE")
	lock    sync.Mutex
	pending []byte
	file    *os.File
	mark    string
	budget  int
	checked time.Time
	latest  int
	depth   int
	once    = os.Getenv("HARNESS_ONCE") != ""
	seen    = map[int]bool{}
)

func flush() {
	if len(pending) == 0 {
		return
	}
	if file == nil {
		file, _ = os.Create(fmt.Sprintf("%s/%d.trace", folder, os.Getpid()))
	}
	_, _ = file.Write(pending)
	pending = pending[:0]
}

// The lock is held by whoever calls isOn or write.
func isOn() bool {
	if folder != "" && time.Since(checked) >= time.Millisecond {
		checked = time.Now()
		control, _ := os.ReadFile(folder + "/control")
		if parts := strings.Fields(string(control)); len(parts) == 2 && parts[0] != mark {
			mark, seen = parts[0], map[int]bool{}
			budget, _ = strconv.Atoi(parts[1])
			pending = append(pending, "#"+mark+"\n"...)
		}
		flush()
	}
	return budget > 0
}

func write(line string) {
	// Go runs nothing as it exits, so what is left is written soon.
	if len(pending) == 0 {
		time.AfterFunc(2*time.Millisecond, func() {
			lock.Lock()
			defer lock.Unlock()
			flush()
		})
	}
	if budget -= len(line); budget <= 0 {
		line = "!\n"
	}
	pending = append(pending, line...)
}

func isMain() bool {
	if runtime.NumGoroutine() == 1 {
		return true
	}
	var head [12]byte
	runtime.Stack(head[:], false)
	return string(head[:]) == "goroutine 1 "
}

func listed(size, most int, item func(int) string) string {
	var shown []string
	for i := 0; i < size && i < most; i++ {
		shown = append(shown, item(i))
	}
	if size > most {
		shown = append(shown, "+"+strconv.Itoa(size-most))
	}
	return strings.Join(shown, ",")
}

func look(value reflect.Value, most int) string {
	switch kind := value.Kind(); {
	case kind == reflect.Invalid:
		return "null"
	case kind == reflect.Bool:
		return strconv.FormatBool(value.Bool())
	case kind <= reflect.Int64:
		return strconv.FormatInt(value.Int(), 10)
	case kind <= reflect.Uintptr:
		return strconv.FormatUint(value.Uint(), 10)
	case kind <= reflect.Float64:
		return strings.TrimPrefix(strings.Replace(strconv.FormatFloat(value.Float(), 'g', -1, 64), "Inf", "Infinity", 1), "+")
	case kind == reflect.String:
		text := value.String()
		if len(text) > 64 {
			text = fmt.Sprintf("%s…%s…%d", text[:48], text[len(text)-16:], len(text))
		}
		return `"` + strings.ReplaceAll(text, "\n", `\n`) + `"`
	case kind == reflect.Map:
		return "unordered"
	case kind == reflect.Slice || kind == reflect.Array:
		return "[" + listed(value.Len(), most, func(i int) string { return look(value.Index(i), 0) }) + "]"
	case kind == reflect.Interface || (kind == reflect.Ptr && (most > 0 || value.IsNil())):
		if value.Elem().Kind() == reflect.Ptr {
			most = 0
		}
		return look(value.Elem(), most)
	case kind == reflect.Struct && most > 0:
		return "{" + listed(value.NumField(), most, func(i int) string {
			return `"` + value.Type().Field(i).Name + `":` + look(value.Field(i), 0)
		}) + "}"
	}
	return "?"
}

// See records a value.
func See(site int, value interface{}) {
	lock.Lock()
	defer lock.Unlock()
	if !isOn() {
		return
	}
	if once {
		key := 2 * site
		if holds, _ := value.(bool); holds {
			key++
		}
		if seen[key] {
			return
		}
		seen[key] = true
	}
	line := strconv.Itoa(site) + " " + look(reflect.ValueOf(value), items) + "\n"
	if isMain() {
		latest = site
		write(line)
	} else {
		write("~" + line)
	}
}

// Read records a value that may not be there, as behind a nil pointer.
func Read(site int, value func() interface{}) {
	lock.Lock()
	wanted := isOn()
	lock.Unlock()
	if wanted {
		defer func() { _ = recover() }()
		See(site, value())
	}
}

// Test records a condition.
func Test(site int, holds bool) bool {
	See(site, holds)
	return holds
}

// At tells where the next call comes from.
func At(site int) {
	if once {
		See(site, nil)
	}
	lock.Lock()
	latest = site
	lock.Unlock()
}

// Enter begins a call, and gives what Leave needs.
func Enter(site int) int {
	if once {
		See(site, nil)
	}
	lock.Lock()
	defer lock.Unlock()
	depth++
	if !once && isOn() && isMain() {
		write(">" + strconv.Itoa(site) + " " + strconv.Itoa(latest) + "\n")
	}
	return latest
}

// Leave ends a call.
func Leave(from int) {
	lock.Lock()
	defer lock.Unlock()
	latest = from
	if !once && budget > 0 && isMain() {
		write("<\n")
	}
	if depth--; depth == 0 {
		flush()
	}
}

// Pinned gives a reading of the clock on, or one that never changes.
func Pinned(reading interface{}) interface{} {
	if !strings.Contains(os.Getenv("HARNESS_PIN"), "clock") {
		return reading
	}
	if _, isTime := reading.(time.Time); isTime {
		return time.Unix(1e9, 0)
	}
	return time.Duration(0)
}
