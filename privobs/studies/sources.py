"""Where the reference figures of the observatory thesis's studies stand."""

THESIS = "Kast, Aggregation System for Reproduction of Privacy Studies (2023)"


def quoted(paper: str, table: str) -> str:
    return f"{paper}, as quoted in {THESIS}, table {table}"
