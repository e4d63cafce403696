"""Pyminion: three of its bots play Dominion, a turn to a tick. It draws from the `random` module."""

import io
import pickle
import random
from typing import Any

from kit import Engine, Refusal, serve
from pyminion.bots.examples import BanditBot, BigMoneyUltimate, ChapelBot
from pyminion.core import Card
from pyminion.exceptions import EmptyPile, InsufficientBuys, InsufficientMoney
from pyminion.expansions import base
from pyminion.game import Game

CARDS = {card.name: card for card in vars(base).values() if isinstance(card, Card)}


class Writer(pickle.Pickler):
    """The game compares cards by identity, so a save holds their names."""

    def persistent_id(self, value: object) -> str | None:
        return value.name if isinstance(value, Card) else None


class Reader(pickle.Unpickler):
    def persistent_load(self, name: str) -> Any:
        return CARDS[name]


def names(deck: Any) -> str:
    return " ".join(card.name for card in deck.cards)


class Dominion(Engine):
    name = "dominion"

    def new_game(self, options: dict[str, Any]) -> None:
        random.seed(options["seed"])
        players = [BanditBot(), BigMoneyUltimate(), ChapelBot()]
        self.game = Game(players, [base.base_set], [base.bandit, base.chapel, base.smithy], log_stdout=False)
        self.game.start()
        self.turn = 0

    def tick(self, _dt: float, _input: Any) -> None:
        if not self.game.is_over():
            self.game.players[self.turn % 3].take_turn(self.game)
            self.turn += 1

    def command(self, op: str, args: dict[str, Any]) -> None:
        if op != "buy":
            raise ValueError(f"unknown op: {op}")
        try:
            self.game.players[self.turn % 3].buy(CARDS[args["card"]], self.game)
        except (EmptyPile, InsufficientBuys, InsufficientMoney) as refusal:
            raise Refusal(type(refusal).__name__) from None

    def checkpoint(self) -> dict[str, Any]:
        players = [
            {"id": player.player_id, "hand": names(player.hand), "points": player.get_victory_points()}
            for player in self.game.players
        ]
        supply = [[pile.name, len(pile)] for pile in self.game.supply.piles]
        return {"views": {"state": {"players": players, "supply": supply, "trash": names(self.game.trash)}}}

    def save(self) -> bytes:
        data = io.BytesIO()
        Writer(data).dump((self.game, self.turn, random.getstate()))
        return data.getvalue()

    def load(self, data: bytes, name: str, options: dict[str, Any]) -> None:
        self.game, self.turn, generator = Reader(io.BytesIO(data)).load()
        random.setstate(generator)


if __name__ == "__main__":
    serve(Dominion())
