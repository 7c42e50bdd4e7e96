"""A stand-in for an embedding server. Its model knows a few topics, by their words."""

import json

MODEL = "topics"
_TOPICS = (("noisy", "whirr", "吵"), ("sluggish", "crawls"), ("walrus",))


def embeddings(call):
    def vector(text):
        return [sum(word in text for word in topic) for topic in _TOPICS] + [0.1]

    texts = json.loads(call.body)["input"]
    data = [{"index": index, "embedding": vector(text)} for index, text in enumerate(texts)]
    return {"data": data[::-1]}
