"""Numbers, dates, codes, addresses, program code and formulas, from a small grammar.

In a template, `{name}` is one of that rule's choices, and `{name2-5}` is two to five of them.
`{Name}` is capitalised, and `{NAME}` is in capitals.
"""

import re
import string
from functools import cache
from random import Random

from keras_textdet.synthetic.text.scripts import LATIN

_CHARACTERS = {
    "d": string.digits,
    "n": string.digits[1:],
    "a": string.ascii_lowercase,
    "hex": "0123456789abcdef",
    "id": string.ascii_uppercase + string.digits * 3,
    "base": string.ascii_letters + string.digits,
    "pipe": "|",
    "sign": "---−+",
    "currency": "$$$€£¥",
    "letter": "xxyyzabcnktfFEPRαβγθλμπσωΔ",
    "index": "²²²³ⁿ₀₁₂ᵢₙ",
}
_RULES = """
int: {n}|{n}{d}|{n}{d}|{n}{d2}|{n}{d3}
price: {n}.{d2}|{n}{d}.{d}0|{n}{d0-2}.{d2}|0.{d2}|{n}{d0-1}.00
amount: {price}|{n}{d0-2},{d3}.{d2}|{n}{d0-2},{d3}|{n},{d3},{d3}|{n}{d0-1}.{d3},{d2}|{int},{d2}
signed: {sign}{int}|{sign}{n}|{sign}{price}|{sign}{n}{d0-1}.{d}%|({amount})|({sign}{n}{d0-1}%)
signed: {sign}0.{d3}|{sign}{n}{d0-1}°C|±{d}.{d}|-{currency}{price}|<0.0{d1-2}|{price}-|.{d2-3}
unit: kg|g|mm|cm|km/h|m²|ml|V|kW|Hz|MB|ms|°F|%|µm|pcs|mg/dL|x
number: {d}|{d}|{int}|{int}|{d1-3}|{amount}|{amount}|{price}|{signed}|{signed}|{signed}|{d}.{d1-4}
number: {currency}{amount}|{n}{d0-1}%|{int}{unit}|{price} {unit}|{amount} €|{n}.{d2}e-0{n}|{n}/{n}
month: Jan|Feb|Mar|Apr|May|June|July|Aug|Sept|Oct|Nov|Dec
date: {d2}/0{n}/20{d2}|20{d2}-0{n}-{d2}|{d2}.{d2}.{d2}|{n} {month} 19{d2}|{month} {n}{d}, 20{d2}
time: 1{d}:{d2}|0{d}:{d2}:{d2}|{n}:{d2} PM
code: {id4-9}|{A1-3}-{d3-6}|#{d3-6}|{d8-13}|{A}{d1-2}|{d3}-{d3}-{d4}|({d3}) {d3}-{d4}|v{d}.{d}.{d}
blank: -|–|—|0|N/A|*|x|Y|N
value: {number}|{number}|{number}|{number}|{date}|{time}|{code}|{code}
lone: {d}|{d}|{d}|{n}|{A}|{A}|{a}|{n}{d}
aside: {value}|({word})|"{word}"|{word}'s|{word}-{word}|[{int}]|{A2-4}|&|–|{word}²|{word}.com
folder: /{word}|/{word}|/{word}-{word}|/{word}_{d1-4}|/{base4-12}
file: {word}.txt|{word}_{word}.py|{Word}{d1-4}.pdf|{word}.tar.gz|.{word}|IMG_{d4}.JPG
url: https://{word}.com{folder1-6}|http://www.{word}.org{folder1-4}?{word}={base6-40}&{a}={int}
long: {url}|{url}|{hex32-64}|{hex40-128}|{HEX24-64}|{base24-110}|{base20-80}==|{folder3-9}/{file}
long: {hex8}-{hex4}-{hex4}-{hex4}-{hex12}|{word}.{word}{d0-3}@{word}-{word}.co.uk|{d18-60}
long: {id5}-{id5}-{id5}-{id5}-{id5}|0x{hex40}|C:\\{Word}\\{Word}\\{word}\\{file}|{A}{A20-60}
name: {word}|{word}|{word}_{word}|{word}{Word}|{a}|self.{word}|{WORD}
term: {name}|{int}|"{word}"|{name}({name})|{name}[{d}]|{name}.{word}()|-{n}|{name} * {price}
source: {name} = {term}|{name} += {term};|if ({name} != {term}) {|}|}|);|return {term}|else:
source: for {a} in {term}:|def {name}({name}, {name}={int}):|# {Word} {word} {word} {word}
source: {name}({term}, {term}, {term});|import {word}.{word}|"{word}": {term},|// {url}
source: <{word} {word}="{name}">{Word}</{word}>|const {name} = ({a}) => {term} && {term};
shell: {word}@{word}:~{folder}$ {word} -{a1-3} {file} {pipe} {word}|$ {word} --{word}={long}
shell: -rw-r--r--  {n} {a4} {a4}  {d5} {date}  {file}|[{time}] INFO  {Word} {word} {word}: {term}
shell: {d4}  {a5}   {d}.{d}  {d2}.{d}   {d6}  S  {folder1-3}|{hex7} {Word} {word} {word} {word}
shell: {hex8}  {hex4} {hex4} {hex4} {hex4}  {base8}|{long}|{hex40}  {file}|>>> {source}
factor: {letter}|{letter}{index}|{n}{letter}{index}|{int}|{letter}({letter})|sin {letter}|{price}
factor: ({letter} − {n}){index}|{pipe}{letter}{pipe}|d{letter}|∑{letter}ᵢ|√{n}|{A}{a0-1}₂O|e⁻¹
operator: +|+|−|-|×|·|/|±
relation: =|=|=|=|≤|≈|<|>|→
sum: {factor}|{factor} {operator} {factor}|{factor}{operator}{factor}|{sum} {operator} {factor}
equation: {sum} {relation} {sum}|{factor} = {sum}|{int} {operator} {int} = {int}
field: Name|Date|No.|Tel|Fax|To|From|Address|Ref|Account|Invoice #|Cashier|Table|Order|ID|{Word}
total: Total|Subtotal|Tax 6%|VAT|Cash|Change|Discount|Rounding|Amount due|Card|Qty|Total (incl. tax)
reading: {d1-2}:{d2}|{n}{d0-2}.{d1-2}|{d3-7}|-{n}{d0-1}.{d}|{n}{d}|{n}{d}.{d}C|0.{d3}|{d}|E-{d2}
batch: EXP {date}|LOT {id4-8}|{date} {time}|{id5-10}|{time}|BEST BY {date}|{d6-8} {A}{d1-2}|{date}
"""


@cache
def _choices(name: str) -> list[str]:
    if name == "word":
        return [word for word in LATIN.lexicon if word.isascii()]
    rows = re.findall(rf"^{name}: (.*)", _RULES, re.MULTILINE)
    return "|".join(rows).split("|") if rows else list(_CHARACTERS[name])


def variant(name: str, rng: Random) -> str:
    """A template for one form of a rule, so that a whole column can share that form."""
    template = rng.choice(_choices(name))
    return variant(template[1:-1], rng) if f"\n{template[1:-1]}: " in _RULES else template


def expand(template: str, rng: Random) -> str:
    def chosen(match: re.Match[str]) -> str:
        name, least, most = match.groups()
        count = rng.randint(int(least), int(most)) if most else int(least or 1)
        text = expand("".join(rng.choices(_choices(name.lower()), k=count)), rng)
        return text.upper() if name.isupper() else text.capitalize() if name.istitle() else text

    return re.sub(r"\{([A-Za-z]+)(\d*)-?(\d*)}", chosen, template) if "{" in template else template
