"""A pond of ducks, with no kit: pond.py [FAULT]. Each fault is a way in which real games have fallen out of step."""

import base64
import json
import locale
import math
import os
import random
import sys

FAULT = sys.argv[1] if len(sys.argv) > 1 else ""
pond, news, scare = {}, [], 0
unseeded = random.Random(5)


def next_random():
    pond["seed"] = pond["seed"] * 48271 % 2147483647
    return pond["seed"] / 2147483647


def quack():
    if FAULT == "extra-draw":
        next_random()


def hatch():
    pond["ducks"].append({"tag": len(pond["ducks"]), "y": next_random() * 9, "facing": 0, "fat": 0})
    news.append({"hatched": pond["day"]})
    quack()


def paddle(duck):
    turn = duck["facing"] - int(next_random() < 0.03)
    duck["facing"] = int(math.fmod(turn, 8)) if FAULT == "signed-remainder" else turn % 8
    duck["y"] += pond["current"] * (duck["facing"] - 3.3) / 11
    if pond["day"] % 33 == 0:
        feed = (duck["tag"] + 2) / 2
        duck["fat"] += round(feed) if FAULT == "half-to-even" else math.floor(feed + 0.5)


def day():
    global scare
    pond["day"] += 1
    for duck in pond["ducks"]:
        paddle(duck)
    if pond["day"] % 45 == 0:
        pond["current"] = 1 + len(pond["ducks"]) / 7
    if pond["day"] % 10 == 0:
        ducks = sorted(pond["ducks"], key=lambda d: id(d["y"])) if FAULT == "by-address" else pond["ducks"]
        pond["middle"] = 0.0
        for duck in ducks:
            pond["middle"] += duck["y"] / len(ducks)
    if pond["day"] % 27 == 0:
        pond["weed"] += int(50 * (unseeded.random() if FAULT == "unseeded" else next_random()))
    pond["egg"] -= 1
    if pond["egg"] <= (-1 if FAULT == "late" else 0):
        pond["egg"] = 19
        hatch()
    pond["ripple"] = int(pond["day"] == 61 or (FAULT == "heals" and pond["day"] == 62))
    if pond["day"] == 83:
        pond["rain"] = 3
    elif pond["rain"]:
        pond["rain"] -= 1
        pond["weed"] += 4
    if scare:
        scare -= 1
        pond["weed"] -= 1
    if pond["day"] == 57:
        pond["reeds"] = 8 if FAULT == "slip" else 7
    if FAULT == "abort" and pond["day"] == 73:
        os.abort()


def answer(method, params):
    global pond, news, scare
    if method == "newGame":
        if FAULT == "sets-locale":
            locale.setlocale(locale.LC_ALL, "")
        pond = dict(day=0, seed=params["options"]["seed"], ducks=[], current=1.0, middle=0.0, weed=0, egg=19)
        pond.update(ripple=0, rain=0, reeds=0, depth=7.4)
        news = []
        scare = scare if FAULT == "leak" else 0
        for tag in range(14):
            pond["ducks"].append({"tag": tag, "y": next_random() * 9, "facing": 0, "fat": 0})
    elif method == "load":
        (pond, scare), news = json.loads(base64.b64decode(params["data"])), []
        if FAULT == "recomputes":
            pond["current"] = 1 + len(pond["ducks"]) / 7
        if FAULT == "loses-timer":
            pond["rain"] = 0
    elif method == "command":
        scare += {"splash": 4}[params["op"]]
    elif method == "tick":
        for _ in range(params["times"]):
            day()
    elif method == "checkpoint":
        if FAULT == "look-draws":
            next_random()
        shown = {name: value for name, value in pond.items() if name not in ("current", "egg", "rain")}
        if FAULT == "six-decimals":
            shown = json.loads(json.dumps(shown), parse_float=lambda text: round(float(text), 6))
        told, news = news, []
        return {"views": {"state": shown, "events": told}}
    elif method == "save":
        return {"data": base64.b64encode(json.dumps([pond, scare]).encode()).decode()}
    else:
        raise NotImplementedError(method)


for line in sys.stdin:
    if line.startswith("{"):
        request = json.loads(line)
        try:
            reply = {"result": answer(request["method"], request["params"])}
        except Exception as error:
            code = -32601 if isinstance(error, NotImplementedError) else -32603
            reply = {"error": {"code": code, "message": repr(error)}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
