"""Prints a workbook as JSON, as openpyxl reads it. workbook.ts describes the result."""
import json
import sys

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape


def describe(cell):
    is_text = isinstance(cell.value, str)
    return {
        "value": unescape(cell.value) if is_text else cell.value,
        "type": cell.data_type,
        "format": cell.number_format,
        "bold": bool(cell.font.b),
        "italic": bool(cell.font.i),
        "indent": cell.alignment.indent,
    }


def describe_sheet(sheet):
    return {
        "cells": [[describe(cell) for cell in row] for row in sheet.iter_rows()],
        "merged": sorted(str(cells) for cells in sheet.merged_cells.ranges),
        "outline": [sheet.row_dimensions[row + 1].outline_level for row in range(sheet.max_row)],
        "frozen": sheet.freeze_panes,
    }


with open(sys.argv[1], "rb") as file:
    sheets = {sheet.title: describe_sheet(sheet) for sheet in load_workbook(file)}
json.dump(sheets, sys.stdout, default=lambda time: time.isoformat())
