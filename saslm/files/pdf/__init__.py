"""Text from PDF files. PDFium is loaded only when one is read."""

from pathlib import Path

from saslm.files.pdf.chapter import Chapter

PDF_MARK = b"%PDF-"


def page_texts(path: Path) -> list[str]:
    """Every line but the running heads. An untrusted character is U+FFFD, and a scanned page is many."""
    from saslm.files.pdf import book

    return book.page_texts(path)


def read_chapters(path: Path) -> list[Chapter]:
    from saslm.files.pdf import book

    return book.read_chapters(path)
