"""Prints the seconds that sentence-transformers takes to embed a folder's notes, once its model is loaded."""

import sys
import time
from pathlib import Path

from sentence_transformers import SentenceTransformer


def main(name: str, folder: str) -> None:
    model = SentenceTransformer(name, device="cpu")
    texts = [path.read_text() for path in Path(folder).glob("*.md")]
    model.encode(texts[:32])
    start = time.perf_counter()
    model.encode(texts)
    print(time.perf_counter() - start)


main(*sys.argv[1:])
