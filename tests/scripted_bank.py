"""A bank's questions, and services that hand some of them to a person. For tests only."""

import uuid
import zlib
from itertools import product

THINGS = "card account loan payment transfer statement".split()
FORMS = [
    "My {} is not working and I am going to the branch.",
    "The {} is not showing, and it needs a check.",
    "I have not received the {} and my wife is worried.",
    "The app says that the {} is blocked. What should I do?",
    "I am looking for the {} because it does not appear anywhere.",
    "There is a problem with the {}, and it is not loading.",
]
QUESTIONS = [
    form.format(f"{age} {thing}") for form, thing, age in product(FORMS, THINGS, ("new", "old"))
]
PAIRS = [(question, f"{question[:-1]} lor{question[-1]}") for question in QUESTIONS]
QUICK = {"without": ["similarity"]}  # so that no scorer is loaded


def answer(text):
    thing = next((each for each in THINGS if each in text), "request")
    return f"Open the app and choose your {thing}. Then follow the steps on the screen."


def service(escalates):
    """It keeps what it was asked in `.asked`."""

    def bot(messages):
        bot.asked.append(text := messages[-1]["content"])
        return {"answer": answer(text), "escalated": bool(escalates(text)), "id": uuid.uuid4().hex}

    bot.asked = []
    return bot


def by_lot(text, share):
    return zlib.crc32(text.encode()) % 1000 < share * 1000
