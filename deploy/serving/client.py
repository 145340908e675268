"""Sends pictures to TF Serving, and prints a line of JSON for each. It needs only Python."""

import argparse
import base64
import json
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def detect(url: str, pictures: list[Path]) -> list[list[dict]]:
    """The boxes of each picture."""
    instances = [{"b64": base64.b64encode(path.read_bytes()).decode()} for path in pictures]
    body = json.dumps({"instances": instances}).encode()
    request = Request(url, body, {"Content-Type": "application/json"})
    with urlopen(request, timeout=120) as response:
        predictions = json.load(response)["predictions"]
    # Every picture's boxes are padded to the number of the one that has most.
    return [
        [{"quad": each["quads"][i], "score": each["scores"][i]} for i in range(each["count"])]
        for each in predictions
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="+", type=Path)
    parser.add_argument("--url", default="http://localhost:8501/v1/models/textdet:predict")
    args = parser.parse_args()
    try:
        found = detect(args.url, args.pictures)
    except HTTPError as error:
        sys.exit(f"the server refused: {error.read().decode()}")
    except OSError as error:
        sys.exit(str(error))
    for path, boxes in zip(args.pictures, found, strict=True):
        print(json.dumps({"source": str(path), "boxes": boxes}))


if __name__ == "__main__":
    main()
