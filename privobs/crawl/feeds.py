"""Scrapy's CSV feed, made safe to open in a spreadsheet."""

from typing import Any

from scrapy.exporters import CsvItemExporter

from privobs.studies.spreadsheet import safe_cell


class SafeCsvExporter(CsvItemExporter):
    """Writes the same cells as `privobs export`."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return safe_cell(value)
