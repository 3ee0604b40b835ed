"""Vision-language and line models as engines. Families differ in `families.toml` and `prompts/` alone."""
