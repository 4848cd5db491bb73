"""Prints the wall and CPU seconds that sentence-transformers takes to embed a folder's notes, once it is loaded."""

import sys
import time
from pathlib import Path

from sentence_transformers import SentenceTransformer


def main(name: str, folder: str) -> None:
    model = SentenceTransformer(name, device="cpu")
    texts = [path.read_text() for path in Path(folder).glob("*.md")]
    model.encode(texts[:32])
    wall, cpu = time.perf_counter(), time.process_time()
    model.encode(texts)
    print([time.perf_counter() - wall, time.process_time() - cpu])


main(*sys.argv[1:])
