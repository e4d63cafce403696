// Battlesnake's rules: four snakes look for food on a board that wraps, while hazards close in.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"slices"

	"engine/kit"

	"github.com/BattlesnakeOfficial/rules"
	"github.com/BattlesnakeOfficial/rules/maps"
)

const size = 11

type match struct {
	Seed  int64
	Board *rules.BoardState
}

func (m *match) ruleset() rules.Ruleset {
	params := map[string]string{
		rules.ParamMinimumFood:         "2",
		rules.ParamFoodSpawnChance:     "25",
		rules.ParamHazardDamagePerTurn: "4",
		rules.ParamShrinkEveryNTurns:   "8",
	}
	return rules.NewRulesetBuilder().WithParams(params).WithSeed(m.Seed).WithSolo(true).NamedRuleset(rules.GameTypeWrapped)
}

func (m *match) NewGame(options kit.Value) error {
	var start struct{ Seed int64 }
	err := options.Decode(&start)
	if err != nil {
		return err
	}
	m.Seed = start.Seed
	m.Board, err = maps.SetupBoard("royale", m.ruleset().Settings(), size, size, []string{"red", "green", "blue", "white"})
	return err
}

// steer takes the free square that is nearest to food.
func steer(board *rules.BoardState, head rules.Point) string {
	best, nearest := rules.MoveUp, 1<<30
	steps := [][2]int{{0, 1}, {0, -1}, {-1, 0}, {1, 0}}
	for i, move := range []string{rules.MoveUp, rules.MoveDown, rules.MoveLeft, rules.MoveRight} {
		to := rules.Point{X: (head.X + steps[i][0] + size) % size, Y: (head.Y + steps[i][1] + size) % size}
		isThere := func(snake rules.Snake) bool { return snake.EliminatedCause == "" && slices.Contains(snake.Body, to) }
		if slices.ContainsFunc(board.Snakes, isThere) {
			continue
		}
		for _, food := range board.Food {
			if far := max(food.X-to.X, to.X-food.X) + max(food.Y-to.Y, to.Y-food.Y); far < nearest {
				best, nearest = move, far
			}
		}
	}
	return best
}

func (m *match) Tick(float64, kit.Value) error {
	var moves []rules.SnakeMove
	for _, snake := range m.Board.Snakes {
		moves = append(moves, rules.SnakeMove{ID: snake.ID, Move: steer(m.Board, snake.Body[0])})
	}
	ruleset := m.ruleset()
	over, board, err := ruleset.Execute(m.Board, moves)
	if over || err != nil {
		return err
	}
	if board, err = maps.PostUpdateBoard(maps.RoyaleHazardsMap{}, board, ruleset.Settings()); err != nil {
		return err
	}
	m.Board = board.WithTurn(board.Turn + 1)
	return nil
}

func (m *match) Command(op string, _ kit.Value) error {
	return fmt.Errorf("unknown op: %s", op)
}

func (m *match) Checkpoint() (kit.Checkpoint, error) {
	state := map[string]any{"turn": m.Board.Turn, "snakes": m.Board.Snakes, "food": m.Board.Food, "hazards": len(m.Board.Hazards)}
	return kit.Checkpoint{Views: map[string]any{"state": state}}, nil
}

type saved struct {
	Seed          int64
	Turn          int
	Food, Hazards []rules.Point
	Snakes        []rules.Snake
}

func (m *match) Save() ([]byte, error) {
	return json.Marshal(saved{m.Seed, m.Board.Turn, m.Board.Food, m.Board.Hazards, m.Board.Snakes})
}

func (m *match) Load(data []byte, _ string, _ kit.Value) error {
	var save saved
	if json.Unmarshal(data, &save) != nil || save.Snakes == nil {
		return kit.Refusal("not a save")
	}
	m.Seed = save.Seed
	m.Board = rules.NewBoardState(size, size).WithTurn(save.Turn).WithFood(save.Food).WithHazards(save.Hazards).WithSnakes(save.Snakes)
	return nil
}

func main() {
	if err := kit.Serve(&match{}, kit.Info{Name: "snakes", Version: "1"}); err != nil {
		log.Fatal(err)
	}
}
