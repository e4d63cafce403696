"""A starter library. Put your own functions in the table."""

from kit import serve_functions


def add(a: float, b: float) -> float:
    return a + b


def words(text: str) -> list[str]:
    if not text:
        raise ValueError("there is no text")
    return text.split(" ")


if __name__ == "__main__":
    serve_functions({"add": add, "words": words}, name="functions-python")
