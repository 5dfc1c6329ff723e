"""Finding, classifying and following legal documents."""
