"""Item pipelines, named in the settings and imported by nothing."""
