import random


def seeds():
    chance = random.Random(1)
    for choice in range(64):
        yield bytes([choice]) + b"a\nb\n--12345\nc\fa\nc\nb\n"
        yield bytes([choice]) + b"\f"
    for variety in (2, 20, 2000):
        texts = ("".join(f"{chance.randrange(variety)}\n" for _ in range(900)) for _ in range(2))
        yield b"\0" + "\f".join(texts).encode()
