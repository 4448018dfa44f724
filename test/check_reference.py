"""Fails if a public name of include/cayley is missing from its header's section of docs/reference.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADERS = ROOT / "include" / "cayley"

PUBLIC_BASES = {"Readable", "Stored"}  # They are in `detail`, but matrices inherit their members.
UNLISTED = {"node", "window", "kind", "="}
SYMBOL = r"[-+*/<>=!&|]+"


def blocks(code: str) -> Iterator[tuple[str, str]]:
    """Each declaration at the top level: what precedes its brace or semicolon, and what its braces hold."""
    depth = start = opening = 0
    for mark in re.finditer(r"[{};]", code):
        if mark[0] == "{":
            opening = opening if depth else mark.start()
            depth += 1
        elif mark[0] == "}":
            depth -= 1
        if depth == 0:
            end = opening if mark[0] == "}" else mark.start()
            yield code[start:end].strip(), code[end + 1 : mark.start()]
            start = mark.end()


def without(pattern: str, replacement: str, code: str) -> str:
    """Replaces until nothing matches, so that nested brackets go from the inside out."""
    while re.search(pattern, code):
        code = re.sub(pattern, replacement, code)
    return code


def skeleton(code: str) -> str:
    """Without comments, strings, attributes, template arguments and private members, and with @ for each (...)."""
    code = re.sub(r'//.*|"(?:\\.|[^"\\\n])*"|^#.*|\[\[\w+\]\]', "", code, flags=re.MULTILINE)
    code = re.sub(r"^( *) private:$.*?(?=^\1};)", "", code, flags=re.MULTILINE | re.DOTALL)
    # In hexadecimal, an operator's symbol is a word, and no bracket.
    code = re.sub(f"operator({SYMBOL})", lambda match: "operator_" + match[1].encode().hex(), code)
    return without(r"<[^<>{};]*>", "", without(r"\([^()]*\)", "@", code))


def names(code: str, is_public: bool) -> Iterator[str]:
    """What a skeleton declares."""
    for head, body in blocks(code):
        if scope := re.search(r"\bnamespace (\S+)", head):
            yield from names(body, scope[1] == "cayley")
        elif kind := re.search(r"\b(enum class|class|struct) (\w+)", head):
            members = body.split("public:", 1)[-1]
            if is_public and body:
                yield kind[2]
                yield from re.findall(r"\w+", body) if kind[1] == "enum class" else names(members, True)
            elif kind[2] in PUBLIC_BASES:
                yield from names(members, True)
        elif not is_public or head.startswith(","):  # A comma continues a constructor's initializers.
            continue
        elif alias := re.search(r"\b(?:using|concept) (\w+) =", head):
            yield alias[1]
        elif function := re.search(r"\b(?!requires|decltype|static_assert)(\w+)@", head):
            if "operator " not in head:  # A conversion has no name.
                yield function[1]
        elif "using " not in head:
            yield from re.findall(r"(\w+)(?:,|$)", head.split(" =")[0])


def spelled(name: str) -> str:
    return bytes.fromhex(name.removeprefix("operator_")).decode() if name.startswith("operator_") else name


def main() -> int:
    sections = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8").replace("\\|", "|").split("\n## ")
    found = missing = 0
    for path in sorted(HEADERS.rglob("*.hpp")):
        header = path.relative_to(HEADERS).as_posix()
        code_spans = re.findall(r"`([^`]+)`", "".join(section for section in sections if f"`{header}`" in section))
        listed = set(re.findall(rf"\w+|{SYMBOL}", " ".join(code_spans)))
        declared = {spelled(name) for name in names(skeleton(path.read_text(encoding="utf-8")), False)} - UNLISTED
        found += len(declared)
        for name in sorted(declared - listed):
            print(f"docs/reference.md lacks `{name}` in a section that names `{header}`")
            missing += 1
    print(f"{found} public names, {missing} missing")
    return 0 if found and not missing else 1


if __name__ == "__main__":
    sys.exit(main())
