"""Writes the workbooks of workbooks.spec.ts: some with openpyxl, and the rest as other programs spell XML."""
import os
import zipfile
from datetime import date, datetime, time

import openpyxl
from openpyxl.utils.datetime import CALENDAR_MAC_1904

HEADER = ["id", "amount", "opened"]
LINKS = "http://purl.oclc.org/ooxml/officeDocument/relationships"


def place(name):
    os.makedirs(os.path.dirname(name), exist_ok=True)
    return name + ".xlsx"


def save(name, sheets, change=lambda sheet: None):
    """A cell may be a pair of its value and its format. A sheet whose title starts with _ is hidden."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in (sheets if isinstance(sheets, dict) else {"Loans": sheets}).items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title.startswith("_") else "visible"
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells, 1):
                value, shown = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(row, column, value)
                written.number_format = shown or written.number_format
    change(sheet)
    book.save(place(name))


def pack(name, parts):
    with zipfile.ZipFile(place(name), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in parts.items():
            archive.writestr(path, text)


def links(**targets):
    entries = (f'<Relationship Id="{kind}" Type="{LINKS}/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return f"<Relationships>{''.join(entries)}</Relationships>"


def inline(text):
    return f'<x:c t="inlineStr"><x:is><x:t>{text}</x:t></x:is></x:c>'


def strict(name, rows, strings="", prolog="", settings=""):
    space = 'xmlns:x="http://purl.oclc.org/ooxml/spreadsheetml/main"'
    data = "".join(f"<x:row>{row}</x:row>" for row in ["".join(map(inline, HEADER)), *rows])
    pack(name, {
        "_rels/.rels": links(officeDocument="/book/main.xml"),
        "book/_rels/main.xml.rels": links(worksheet="../one.xml", sharedStrings="words.xml"),
        "book/main.xml": f'<x:workbook {space} xmlns:l="{LINKS}"><x:sheets><x:sheet name="A" l:id="worksheet"/>'
                         f"</x:sheets>{settings}</x:workbook>",
        "book/words.xml": f"<x:sst {space}>{strings}</x:sst>",
        "one.xml": f"{prolog}<x:worksheet {space}><x:sheetData>{data}</x:sheetData></x:worksheet>",
    })


def dress(sheet):
    sheet.merge_cells("B1:D2")
    sheet.row_dimensions[5].hidden = True


def as_mac(sheet):
    sheet.parent.epoch = CALENDAR_MAC_1904


ROW = ["a", 1.234, date(2026, 3, 4)]
save("good/2026-01-01", [
    HEADER + ["unused"],
    [12345, 1.234, (date(2026, 3, 4), "mm-dd-yy"), "#DIV/0!"],
    [(42, "00000"), (0.125, "0.0%"), (datetime(2026, 3, 4, 5, 6, 7, 890000), '[$-409]d\\ mmm\\ yyyy "at" h:mm;@')],
    [1.5, 0.1 + 0.2, date(1900, 2, 28), "=1+1"],
    [True, (-7, '#,##0.00 "days";[Red]\\(0\\)'), None, None, None, "aside"],
    [time(9, 30), "2,5", "#N/A"],
    [" text ", "1,234"],
    [None, None, None, None, None, "aside"],
])
save("good/2026-01-02", [[None, "Loans"], [], [], [None] + HEADER, [None] + ROW, [], [None, "Total", "=SUM(C5:C5)"]], dress)
save("good/2026-01-03", [HEADER, ROW], as_mac)
save("good/2026-01-04", {"Cover": [["id"], ["x"]], "_old": [HEADER, ["b", 9]], "Empty": [], "Data": [HEADER, ROW]})
strict("good/2026-01-05", [
    '<x:c t="s"><x:v>1</x:v></x:c><x:c><x:f>A1</x:f><x:v>1.2345E3</x:v></x:c><x:c t="d"><x:v>2026-03-04T05:06:07Z</x:v></x:c>',
    '<x:c t="s"><x:v>0</x:v></x:c><x:c r="C3" t="str"><x:f>A1</x:f><x:v></x:v></x:c>',
    "<x:c><x:v>1.2345E4</x:v></x:c><x:c><x:v>1234.5599999999999</x:v></x:c>",
], "<x:si><x:t>a_x000D_b_x005F_x0041_ &amp; c_x000D_\nd</x:t></x:si>"
   "<x:si><x:r><x:t>ri</x:t></x:r> <x:r><x:t>ch</x:t></x:r><x:rPh><x:t>sound</x:t></x:rPh></x:si>")
open(place("good/~$2026-01-01"), "wb").write(b"\x03Ann")

save("named/2026-01-01", {"Cards": [HEADER, ["b", 9]], "Займы": [HEADER, ROW]})
save("named/owners", {"Notes": [["Who has what"]], "Owners": [["id", "owner"], ["a", (7, "000")]]})

save("bad/2026-01-01", [HEADER, ["#REF!", 1]])
save("bad/2026-01-02", [HEADER, ROW, ["b", "=B2"]])
save("bad/2026-01-03", {"Cards": [HEADER, ROW], "Loans": [HEADER, ROW]})
save("bad/2026-01-04", [HEADER, ["a", (1, '"$"0.00')], ["b", (2, "0.00\\ [$€-407]")]])
save("bad/2026-01-05", [HEADER, ROW, ["b", 2]], lambda sheet: sheet.merge_cells("C2:C3"))
save("bad/2026-01-06", [HEADER, ["a", 1.5], ["b", "1.234"]])
save("bad/2026-01-07", [HEADER, [4111111111111110, 1]])
open(place("bad/2026-01-08"), "wb").write(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
pack("bad/2026-01-09", {"content.xml": ""})
pack("bad/2026-01-10", {"_rels/.rels": links(officeDocument="xl/workbook.bin")})
open(place("bad/2026-01-11"), "wb").write(open("good/2026-01-01.xlsx", "rb").read()[:3000])
strict("bad/2026-01-12", [inline("&e;")], prolog='<!DOCTYPE x [<!ENTITY e "e">]>')
strict("bad/2026-01-13", [" " * (30 << 20)])
strict("bad/2026-01-14", [inline("x" * 200_000)])
strict("bad/2026-01-15", ['<x:c t="s"><x:v>3</x:v></x:c>'])
strict("bad/2026-01-16", ['<x:c r="ZZZZZZZZZZZZZZZ2"/>'])
strict("bad/2026-01-17", [inline("a") + "<x:c><x:f>1+1</x:f><x:v>0</x:v></x:c>"], settings='<x:calcPr fullCalcOnLoad="1"/>')
