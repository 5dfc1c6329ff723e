"""Labels the pages that a visit found, and splits those that hold several documents."""

from privobs.pages.page import Page
from privobs.policies.classifier import classify
from privobs.policies.sections import document_in
from privobs.studies.result import Result

from .documents import DocumentPipeline


class ClassificationPipeline(DocumentPipeline):
    """A page remembers its label and its parts, so neither the search nor later pipelines work them out twice."""

    step = "classification"

    async def process_document(self, item: Result, kind: str, name: str, page: Page) -> None:
        part = document_in(page, kind) or page
        label = classify(part)
        item.note(f"{name} reads as {label.kind} ({label.confidence:.0%}).")
        self.count(f"{kind}/{label.kind}")
        if part is not page:
            item.note(f"{name} is one part of its page, and its Markdown has only that part.")
            self.count("split")
